// Runs a program's local tasks, on host memory or on a device's buffers.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "mpi/local/program.hpp"

namespace ringlet::mpi::detail {

// The plans of a program's transforms, one for each task. Copies have none.
struct LocalPlans {
  Device device;
  int dimensions = 3;
  std::vector<std::optional<ringlet::Plan>> plans;
  std::size_t scratch_bytes = 0;
};

// With `has_kernel`, `filter` may read an array named "kernel".
LocalPlans plan_tasks(const Program& program, int dimensions, Norm norm,
                      const step::Function& filter, bool has_kernel, const Device& device);

// A plan that copies between two layouts of one shape and type.
ringlet::Plan plan_copy(Layout from, Layout to, const Device& device);

// One rank's memory. `work` is followed by the local plans' scratch, if it is a device's.
template <class Memory>
struct Areas {
  Memory input;
  Memory output;
  Memory kernel;
  Memory work;
};

// The program and its plans must outlive it.
class Worker {
 public:
  Worker(const Program& program, const LocalPlans& local, const Areas<HostSpan>& areas,
         void* staging);
  Worker(const Program& program, const LocalPlans& local, const Areas<Buffer>& areas,
         void* staging);

  // On a device, these are done in order, but perhaps later.
  void run(TaskId id) const;
  void wait() const;
  // Between a staged message's two places. Both wait.
  void download(const Message& message) const;
  void upload(const Message& message) const;

  // For MPI.
  [[nodiscard]] std::byte* address(const Spot& spot) const {
    return addresses_[static_cast<std::size_t>(spot.area)] + spot.offset;
  }

 private:
  void set_addresses(const Areas<void*>& areas, void* staging);
  [[nodiscard]] Buffer slice(const Spot& spot, std::int64_t bytes) const;

  const Program& program_;
  const LocalPlans& local_;
  std::array<std::byte*, area_count> addresses_{};
  std::optional<Areas<Buffer>> buffers_;
  std::vector<ringlet::BoundPlan> bound_;
};

}  // namespace ringlet::mpi::detail
