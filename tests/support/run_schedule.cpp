#include "support/run_schedule.hpp"

#include "core/error.hpp"
#include "ir/analysis.hpp"
#include "kernels/generate.hpp"

namespace ringlet::testing {
namespace {

class Executor {
 public:
  Executor(const plan::Schedule& schedule, const DeviceProfile& profile,
           std::span<const std::span<std::byte>> arguments, Order order)
      : schedule_(schedule),
        profile_(profile),
        conditions_{order, static_cast<std::uint32_t>(profile.ballot_width)},
        scratch_(schedule.scratch_bytes),
        scratch_written_(schedule.scratch_bytes),
        memories_(arguments.begin(), arguments.end()) {
    memories_.emplace_back(scratch_);
    statistics_.traffic.resize(memories_.size() + 1);
    for (const auto& pass : schedule.passes) {
      kernels_.push_back(kernels::generate(*pass, profile));
      ir::verify(kernels_.back().kernel, profile);
    }
  }

  Statistics run() {
    for (launch_ = 0; launch_ < schedule_.launches.size(); ++launch_) {
      run_launch(schedule_.launches[launch_]);
    }
    return statistics_;
  }

 private:
  template <class... Parts>
  void require(bool holds, const Parts&... parts) const {
    if (!holds) throw KernelFault(concat("launch ", launch_, ": ", concat(parts...)));
  }

  [[nodiscard]] std::size_t memory_of(const plan::Binding& binding) const {
    if (binding.argument == plan::scratch_argument) return memories_.size() - 1;
    require(binding.argument >= 0 && binding.argument < std::ssize(memories_) - 1,
            "there is no argument ", binding.argument);
    return binding.argument;
  }

  HostBinding bind(const plan::Binding& wanted) {
    const std::span<std::byte> memory = memories_[memory_of(wanted)];
    const plan::Binding binding = wanted.clipped(std::ssize(memory), 1);
    require(0 <= binding.begin && binding.begin < binding.end && binding.end <= std::ssize(memory),
            "bytes [", binding.begin, ", ", binding.end, ") are no part of argument ",
            binding.argument, ", which has ", memory.size());
    const bool scratch = binding.argument == plan::scratch_argument;
    return {memory.data(), binding.begin, binding.end, binding.origin,
            scratch ? scratch_written_.data() : nullptr};
  }

  void check_overlaps(const plan::Launch& launch, const ir::Kernel& kernel) const {
    std::vector<ir::Buffer> bound = kernel.buffers;
    std::erase_if(bound,
                  [](const ir::Buffer& buffer) { return buffer.space == ir::Space::shared; });
    const std::size_t count = std::min(bound.size(), launch.bindings.size());
    for (std::size_t i = 0; i < count; ++i) {
      if (bound[i].space != ir::Space::writable) continue;
      const plan::Binding& binding = launch.bindings[i];
      for (std::size_t j = 0; j < count; ++j) {
        const plan::Binding& other = launch.bindings[j];
        require(i == j || other.argument != binding.argument || other.end <= binding.begin ||
                    binding.end <= other.begin ||
                    (bound[i].use >= ir::Use::coherent && bound[j].use >= ir::Use::coherent),
                "the writable binding ", bound[i].name, " overlaps another");
      }
    }
  }

  void run_launch(const plan::Launch& launch) {
    kernels::GeneratedKernel& generated = kernels_.at(launch.pass);
    require(launch.groups >= 1 && launch.groups <= profile_.max_groups, "it has ", launch.groups,
            " groups, and the device takes 1 to ", profile_.max_groups);
    check_overlaps(launch, generated.kernel);
    std::vector<HostBinding> bindings;
    for (const plan::Binding& binding : launch.bindings) bindings.push_back(bind(binding));
    if (!generated.table.empty()) bindings.push_back(bind_whole(generated.table));
    for (const HostBinding& binding : bindings) {
      require(binding.end - binding.begin <= profile_.max_binding_bytes, "a binding spans ",
              binding.end - binding.begin, " bytes, and the device takes ",
              profile_.max_binding_bytes);
    }

    const Statistics added =
        interpret(generated.kernel, launch.groups, bindings, launch.parameters, conditions_);
    statistics_.wavefronts += added.wavefronts;
    statistics_.ideal_wavefronts += added.ideal_wavefronts;
    for (std::size_t i = 0; i < added.traffic.size(); ++i) {
      const bool table = i == launch.bindings.size();
      statistics_.traffic[table ? memories_.size() : memory_of(launch.bindings[i])] +=
          added.traffic[i];
    }
  }

  const plan::Schedule& schedule_;
  const DeviceProfile& profile_;
  Conditions conditions_;
  std::vector<std::byte> scratch_;
  std::vector<std::uint8_t> scratch_written_;
  std::vector<std::span<std::byte>> memories_;  // The arguments, then the scratch.
  std::vector<kernels::GeneratedKernel> kernels_;
  std::size_t launch_ = 0;
  Statistics statistics_;
};

}  // namespace

Statistics interpret(const plan::Schedule& schedule, const DeviceProfile& profile,
                     std::span<const std::span<std::byte>> arguments, Order order) {
  return Executor(schedule, profile, arguments, order).run();
}

}  // namespace ringlet::testing
