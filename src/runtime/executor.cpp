#include "runtime/executor.hpp"

#include <algorithm>
#include <bit>
#include <string>
#include <utility>

#include "core/error.hpp"
#include "ir/analysis.hpp"
#include "kernels/generate.hpp"
#include "plan/sort_schedule.hpp"

namespace ringlet::runtime {
namespace {

constexpr std::size_t max_cached_kernels = 256;
constexpr std::int64_t max_cached_table_bytes = std::int64_t{256} << 20;

std::int64_t default_memory_limit(const Gpu& gpu) { return gpu.free_bytes() / 10 * 9; }

std::uint64_t bits_of(double value, ir::Type type) {
  if (type == ir::Type::f64) return std::bit_cast<std::uint64_t>(value);
  if (type == ir::Type::f32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return static_cast<std::uint32_t>(static_cast<std::int64_t>(value));
}

Range range_of(const plan::Binding& wanted, const Placement& place, int element_bytes) {
  const plan::Binding binding = wanted.clipped(place.bytes, element_bytes);
  ensure(place.memory && 0 <= binding.begin && binding.begin < binding.end &&
             binding.end <= place.bytes,
         "a binding to lie within its argument");
  ensure((static_cast<std::int64_t>(place.address()) + binding.origin) % element_bytes == 0,
         "a binding to be aligned to its elements");
  return {place.memory, place.offset + binding.begin, place.offset + binding.end,
          place.offset + binding.origin, element_bytes};
}

}  // namespace

std::vector<Dispatch> Program::dispatches(std::span<const Placement> arguments,
                                          const Placement& scratch) const {
  std::vector<Dispatch> result;
  for (const plan::Launch& launch : schedule.launches) {
    const LoadedKernel& kernel = *kernels.at(launch.pass);
    ensure(launch.bindings.size() + (kernel.table ? 1 : 0) == kernel.element_bytes.size() &&
               launch.parameters.size() == kernel.parameter_types.size(),
           "a launch to match its kernel's buffers and parameters");
    Dispatch& dispatch = result.emplace_back(Dispatch{kernel.code, launch.groups});
    for (const plan::Binding& binding : launch.bindings) {
      const Placement& place = binding.argument == plan::scratch_argument
                                   ? scratch
                                   : arguments[static_cast<std::size_t>(binding.argument)];
      dispatch.ranges.push_back(
          range_of(binding, place, kernel.element_bytes[dispatch.ranges.size()]));
    }
    if (kernel.table) {
      dispatch.ranges.push_back(
          {kernel.table, 0, kernel.table->bytes, 0, kernel.element_bytes.back()});
    }
    for (const double value : launch.parameters) {
      dispatch.parameters.push_back(
          bits_of(value, kernel.parameter_types[dispatch.parameters.size()]));
    }
  }
  return result;
}

plan::Schedule schedule(const Problem& problem, const DeviceProfile& profile,
                        const plan::Options& options) {
  return std::visit([&](const auto& kind) { return plan::schedule(kind, profile, options); },
                    problem);
}

Executor::Executor(std::shared_ptr<Gpu> gpu, const DeviceProfile& profile,
                   std::int64_t memory_limit)
    : gpu_(std::move(gpu)),
      profile_(profile),
      slots_(gpu_, memory_limit > 0 ? memory_limit : default_memory_limit(*gpu_)),
      kernels_(max_cached_kernels, max_cached_table_bytes) {}

std::shared_ptr<const Program> Executor::load(plan::Schedule schedule) {
  for (const plan::Launch& launch : schedule.launches) {
    ensure(launch.groups >= 1 && launch.groups <= profile_.max_groups,
           "a launch to keep to the device's grid limit");
    for (const plan::Binding& binding : launch.bindings) {
      ensure(binding.end - binding.begin <= profile_.max_binding_bytes,
             "a launch to keep to the device's binding limit");
    }
  }
  auto program = std::make_shared<Program>(Program{std::move(schedule)});
  for (const auto& pass : program->schedule.passes) program->kernels.push_back(load(*pass));
  return program;
}

std::shared_ptr<const LoadedKernel> Executor::load(const plan::Pass& pass) {
  const std::string key = plan::describe(pass);
  if (auto known = kernels_.find(key)) return known;

  const kernels::GeneratedKernel generated = kernels::generate(pass, profile_);
  ir::verify(generated.kernel, profile_);
  auto loaded = std::make_shared<LoadedKernel>(LoadedKernel{gpu_->compile(generated.kernel)});
  for (const ir::Buffer& buffer : generated.kernel.buffers) {
    if (buffer.space != ir::Space::shared) loaded->element_bytes.push_back(buffer.element_bytes());
  }
  for (const ir::Parameter& parameter : generated.kernel.parameters) {
    loaded->parameter_types.push_back(parameter.type);
  }
  const std::int64_t table_bytes = std::ssize(generated.table);
  if (table_bytes > profile_.max_binding_bytes) {
    fail(ErrorCode::unsupported, "this job needs a table of ", table_bytes,
         " bytes, but the device can bind only ", profile_.max_binding_bytes,
         ". Use a length from next_fast_length, or another device");
  }
  if (table_bytes > 0) {
    loaded->table = gpu_->allocate(table_bytes);
    slots_.upload(generated.table.data(), *loaded->table, 0, table_bytes);
  }
  return kernels_.insert(key, loaded, table_bytes);
}

}  // namespace ringlet::runtime
