// Turns schedules into compiled kernels and dispatches.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "plan/schedule.hpp"
#include "runtime/caches.hpp"
#include "runtime/gpu.hpp"
#include "runtime/region.hpp"
#include "runtime/slots.hpp"

namespace ringlet::runtime {

// Device memory handed to a program: `bytes` of it, from `offset`.
struct Placement {
  std::shared_ptr<const Memory> memory;
  std::int64_t offset = 0;
  std::int64_t bytes = 0;

  [[nodiscard]] std::uint64_t address() const {
    return memory ? memory->address + static_cast<std::uint64_t>(offset) : 0;
  }
};

// A pass on the device, with what is needed of its IR to bind it.
struct LoadedKernel {
  std::shared_ptr<const Kernel> code;
  std::shared_ptr<const Memory> table;  // Null if it has none.
  std::vector<int> element_bytes;       // Of each bound buffer.
  std::vector<ir::Type> parameter_types;
};

struct Program {
  plan::Schedule schedule;
  std::vector<std::shared_ptr<const LoadedKernel>> kernels;  // One for each pass.

  [[nodiscard]] std::vector<Dispatch> dispatches(std::span<const Placement> arguments,
                                                 const Placement& scratch) const;
};

plan::Schedule schedule(const Problem& problem, const DeviceProfile& profile,
                        const plan::Options& options);

// An open GPU with its kernel cache and slots. Safe to share between threads.
class Executor {
 public:
  // `profile` is the GPU's own or a narrower one. A `memory_limit` of 0 means most of what is free.
  Executor(std::shared_ptr<Gpu> gpu, const DeviceProfile& profile, std::int64_t memory_limit);

  [[nodiscard]] Gpu& gpu() const { return *gpu_; }
  [[nodiscard]] const DeviceProfile& profile() const { return profile_; }
  [[nodiscard]] SlotPool& slots() { return slots_; }

  // When it returns, every kernel is compiled and every table is on the device.
  std::shared_ptr<const Program> load(plan::Schedule schedule);

 private:
  std::shared_ptr<const LoadedKernel> load(const plan::Pass& pass);

  std::shared_ptr<Gpu> gpu_;
  DeviceProfile profile_;
  SlotPool slots_;
  LruCache<LoadedKernel> kernels_;
};

}  // namespace ringlet::runtime
