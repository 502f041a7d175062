// Cross-correlates pairs of windows inside the application's own Vulkan command buffer.
#include <algorithm>
#include <iostream>
#include <random>
#include <ringlet/ringlet.hpp>
#include <ringlet/vulkan.hpp>

#include "vulkan_application.hpp"

namespace {

constexpr std::int64_t pairs = 64;
constexpr std::int64_t side = 32;
constexpr std::int64_t pixels = side * side;
constexpr std::size_t stack_bytes = pairs * pixels * sizeof(float);

// Noise, in which pair p moves by (p / 8, p % 8).
void fill_windows(float* moved, float* references) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> brightness(-1, 1);
  for (std::int64_t pair = 0; pair < pairs; ++pair) {
    for (std::int64_t pixel = 0; pixel < pixels; ++pixel) {
      const std::int64_t row = (pixel / side + pair / 8) % side;
      const std::int64_t column = (pixel + pair % 8) % side;
      moved[pair * pixels + row * side + column] = references[pair * pixels + pixel] =
          brightness(random);
    }
  }
}

// The application's buffer holds the moved windows, their references and the results.
void correlate_windows(const example::Application& application) {
  const ringlet::Device device =
      ringlet::vulkan::adopt({application.instance, application.physical_device, application.device,
                              application.queue, application.family});
  const ringlet::Layout stack{ringlet::DType::float32, {pairs, side, side}};
  const ringlet::Plan plan = ringlet::plan_convolution({.input = stack,
                                                        .kernel = stack,
                                                        .mode = ringlet::ConvolutionMode::circular,
                                                        .axes = {1, 2},
                                                        .correlate = true},
                                                       device);
  const auto part = [&](std::size_t index) {
    return ringlet::vulkan::wrap(device, application.buffer, index * stack_bytes, stack_bytes);
  };
  const ringlet::BoundPlan bound =
      plan.bind({part(0), part(1), part(2)}, device.allocate(plan.scratch_bytes()));

  // Record once, and submit for each frame. The barriers at the job's ends are the application's:
  // a submission sees the host's writes by itself, so only the last is needed here.
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  example::check(VULKAN(vkBeginCommandBuffer)(application.commands, &begin));
  ringlet::vulkan::record(bound, application.commands);
  const VkMemoryBarrier to_host{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                VK_ACCESS_SHADER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
  const auto barrier = VULKAN(vkCmdPipelineBarrier);
  barrier(application.commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0,
          1, &to_host, 0, nullptr, 0, nullptr);
  example::check(VULKAN(vkEndCommandBuffer)(application.commands));
  application.submit_and_wait();
}

}  // namespace

int main() try {
  const example::Application application(3 * stack_bytes);
  auto* values = static_cast<float*>(application.mapped);
  fill_windows(values, values + pairs * pixels);
  correlate_windows(application);

  std::int64_t found = 0;
  for (std::int64_t pair = 0; pair < pairs; ++pair) {
    const float* surface = values + (2 * pairs + pair) * pixels;
    if (std::max_element(surface, surface + pixels) - surface == pair / 8 * side + pair % 8)
      ++found;
  }
  application.close();
  std::cout << found << " of " << pairs << " peaks lie at their pair's shift.\n";
  return found == pairs ? 0 : 1;
} catch (const example::NoVulkan& error) {
  std::cerr << error.what() << '\n';
  return 77;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
