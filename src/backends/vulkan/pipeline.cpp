#include "backends/vulkan/pipeline.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "backends/vulkan/backend.hpp"
#include "backends/vulkan/memory.hpp"
#include "core/error.hpp"
#include "core/numbers.hpp"
#include "emit/spirv.hpp"
#include "plan/schedule.hpp"

namespace ringlet::backends::vulkan {
namespace {

using Constant = std::uint64_t;  // One push constant.
static_assert(std::endian::native == std::endian::little,
              "a 32-bit push constant is read from the start of its 64 bits");

class Pipeline final : public runtime::Kernel {
 public:
  Pipeline(std::shared_ptr<Context> context, const ir::Kernel& kernel)
      : context_(std::move(context)) {
    const auto buffers = static_cast<std::uint32_t>(
        std::count_if(kernel.buffers.begin(), kernel.buffers.end(),
                      [](const ir::Buffer& buffer) { return buffer.space != ir::Space::shared; }));
    create_set_layout(buffers);
    create_layout(
        static_cast<std::uint32_t>((buffers + kernel.parameters.size()) * sizeof(Constant)));
    create_pipeline(emit::to_spirv(kernel));
  }

  [[nodiscard]] VkDescriptorSetLayout set_layout() const { return set_layout_.get(); }
  [[nodiscard]] VkPipelineLayout layout() const { return layout_.get(); }
  [[nodiscard]] VkPipeline get() const { return pipeline_.get(); }

 private:
  void create_set_layout(std::uint32_t buffers) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    for (std::uint32_t index = 0; index < buffers; ++index) {
      bindings.push_back(
          {index, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT});
    }
    const VkDescriptorSetLayoutCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = buffers,
        .pBindings = bindings.data()};
    set_layout_.create(*context_, context_->vk.vkCreateDescriptorSetLayout,
                       context_->vk.vkDestroyDescriptorSetLayout, info,
                       "lay out a kernel's buffers");
  }

  void create_layout(std::uint32_t constant_bytes) {
    ensure(constant_bytes > 0 && constant_bytes <= context_->adapter.limits().maxPushConstantsSize,
           "a kernel's parameters to fit in the push constants");
    const VkPushConstantRange constants{VK_SHADER_STAGE_COMPUTE_BIT, 0, constant_bytes};
    const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                          .setLayoutCount = 1,
                                          .pSetLayouts = &set_layout_.get(),
                                          .pushConstantRangeCount = 1,
                                          .pPushConstantRanges = &constants};
    layout_.create(*context_, context_->vk.vkCreatePipelineLayout,
                   context_->vk.vkDestroyPipelineLayout, info, "lay out a kernel's parameters");
  }

  void create_pipeline(const std::vector<std::uint32_t>& words) {
    const DeviceFunctions& vk = context_->vk;
    Owned<VkShaderModule> module;
    module.create(*context_, vk.vkCreateShaderModule, vk.vkDestroyShaderModule,
                  VkShaderModuleCreateInfo{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = words.size() * sizeof(std::uint32_t),
                                           .pCode = words.data()},
                  "read a kernel");
    const VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module.get(),
                  .pName = "main"},
        .layout = layout_.get(),
        .basePipelineIndex = -1};
    const auto make = [&](VkDevice device, const VkComputePipelineCreateInfo* one,
                          const VkAllocationCallbacks* allocator, VkPipeline* result) {
      return vk.vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, one, allocator, result);
    };
    pipeline_.create(*context_, make, vk.vkDestroyPipeline, info, "compile a kernel");
  }

  std::shared_ptr<Context> context_;
  Owned<VkDescriptorSetLayout> set_layout_;
  Owned<VkPipelineLayout> layout_;
  Owned<VkPipeline> pipeline_;
};

class VulkanCommands final : public runtime::Commands {
 public:
  VulkanCommands(std::shared_ptr<Context> context, std::vector<runtime::Dispatch> dispatches)
      : context_(std::move(context)), dispatches_(std::move(dispatches)), own_(*context_) {
    if (!dispatches_.empty()) create_pool();
    for (const runtime::Dispatch& dispatch : dispatches_) steps_.push_back(prepare(dispatch));
    own_.begin(VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    barrier(*context_, own_.get(), {VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT},
            kernel_scope);
    record(own_.get());
    own_.end();
  }

  ~VulkanCommands() override {
    try {
      if (started_ && !exiting()) context_->wait();
    } catch (const Error&) {
      // The device is lost, and so runs nothing any more. Its next use will say so.
    }
  }

  void run() const override {
    started_ = true;
    context_->submit(0, own_.get(), VK_NULL_HANDLE);
  }

  void record(VkCommandBuffer buffer) const {
    const DeviceFunctions& vk = context_->vk;
    for (const Step& step : steps_) {
      if (&step != &steps_.front()) barrier(*context_, buffer, kernel_scope, kernel_scope);
      vk.vkCmdBindPipeline(buffer, VK_PIPELINE_BIND_POINT_COMPUTE, step.pipeline->get());
      vk.vkCmdBindDescriptorSets(buffer, VK_PIPELINE_BIND_POINT_COMPUTE, step.pipeline->layout(), 0,
                                 1, &step.set, 0, nullptr);
      vk.vkCmdPushConstants(buffer, step.pipeline->layout(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                            static_cast<std::uint32_t>(step.constants.size() * sizeof(Constant)),
                            step.constants.data());
      vk.vkCmdDispatch(buffer, step.groups, 1, 1);
    }
  }

 private:
  struct Step {
    const Pipeline* pipeline = nullptr;
    std::uint32_t groups = 1;
    VkDescriptorSet set = VK_NULL_HANDLE;
    std::vector<Constant> constants;
  };

  void create_pool() {
    VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 0};
    for (const runtime::Dispatch& dispatch : dispatches_) {
      size.descriptorCount += static_cast<std::uint32_t>(dispatch.ranges.size());
    }
    const VkDescriptorPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                          .maxSets = static_cast<std::uint32_t>(dispatches_.size()),
                                          .poolSizeCount = 1,
                                          .pPoolSizes = &size};
    pool_.create(*context_, context_->vk.vkCreateDescriptorPool,
                 context_->vk.vkDestroyDescriptorPool, info, "create a descriptor pool");
  }

  // The descriptor starts where the device allows, and a constant tells the kernel the remainder.
  void bind(const runtime::Range& range, Step& step) const {
    const auto alignment = std::max<std::int64_t>(
        static_cast<std::int64_t>(context_->adapter.limits().minStorageBufferOffsetAlignment),
        plan::vector_alignment);
    const auto base = static_cast<std::int64_t>(range.memory->address);
    const std::int64_t begin = (base + range.begin) / alignment * alignment;
    const std::int64_t end = round_up(base + range.end, word_bytes);
    ensure(end <= base + range.memory->bytes, "a binding's last word to lie within its buffer");
    const VkDescriptorBufferInfo info{buffer_of(*range.memory), static_cast<VkDeviceSize>(begin),
                                      static_cast<VkDeviceSize>(end - begin)};
    const VkWriteDescriptorSet write{
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = step.set,
        .dstBinding = static_cast<std::uint32_t>(step.constants.size()),
        .descriptorCount = 1,
        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        .pBufferInfo = &info};
    context_->vk.vkUpdateDescriptorSets(context_->device, 1, &write, 0, nullptr);
    step.constants.push_back(
        static_cast<std::uint32_t>((base + range.origin - begin) / range.element_bytes));
  }

  [[nodiscard]] Step prepare(const runtime::Dispatch& dispatch) const {
    Step step{static_cast<const Pipeline*>(dispatch.kernel.get()), dispatch.groups};
    VkDescriptorSetLayout layout = step.pipeline->set_layout();
    const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                           pool_.get(), 1, &layout};
    check(context_->vk.vkAllocateDescriptorSets(context_->device, &info, &step.set),
          "allocate a descriptor set");
    for (const runtime::Range& range : dispatch.ranges) bind(range, step);
    step.constants.insert(step.constants.end(), dispatch.parameters.begin(),
                          dispatch.parameters.end());
    return step;
  }

  std::shared_ptr<Context> context_;
  std::vector<runtime::Dispatch> dispatches_;  // Keeps their kernels and memory alive.
  Owned<VkDescriptorPool> pool_;
  std::vector<Step> steps_;
  CommandBuffer own_;  // Recorded in advance, so that `run` need only submit it.
  mutable std::atomic<bool> started_ = false;
};

}  // namespace

std::shared_ptr<const runtime::Kernel> compile(std::shared_ptr<Context> context,
                                               const ir::Kernel& kernel) {
  return std::make_shared<Pipeline>(std::move(context), kernel);
}

std::unique_ptr<runtime::Commands> make_commands(std::shared_ptr<Context> context,
                                                 std::vector<runtime::Dispatch> dispatches) {
  return std::make_unique<VulkanCommands>(std::move(context), std::move(dispatches));
}

void record(const runtime::Commands& commands, VkCommandBuffer buffer) {
  static_cast<const VulkanCommands&>(commands).record(buffer);
}

}  // namespace ringlet::backends::vulkan
