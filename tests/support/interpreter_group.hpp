// One workgroup of a kernel that is being interpreted. It can stop midway, for others to run.
#pragma once

#include <span>
#include <vector>

#include "support/interpreter_memory.hpp"

namespace ringlet::testing::interpreter {

// What the workgroups of a launch have in common.
struct Launch {
  Launch(const ir::Kernel& kernel, std::span<const HostBinding> bindings,
         std::span<const double> parameters, const Conditions& conditions);

  const ir::Kernel& kernel;
  std::span<const double> parameters;
  Conditions conditions;
  // For each instruction that opens a branch or a loop, the one that ends it.
  std::vector<ir::Id> closers;
  Registers blank_registers;
  Memory memory;
};

// What the workgroups of a cluster have in common.
struct Cluster {
  std::vector<SharedMemory> memories;
  // The arrivals at each barrier so far, by workgroup, and how many have come.
  std::vector<std::vector<Clock::Arrival>> arrivals;
  std::vector<std::size_t> arrived;
};

class Group {
 public:
  enum class Stop : std::uint8_t {
    ended,
    met_others,  // It did something that other workgroups may see.
    paused,
    reached_barrier,  // Of its cluster.
    blocked,          // Still there, having done nothing.
  };

  Group(Launch& launch, Cluster& cluster, std::uint32_t index);

  // A fault's message names the instruction.
  Stop run();
  [[noreturn]] void object(const std::string& fault) const;

 private:
  // A branch or a loop that is being run.
  struct Frame {
    ir::Id opener = 0;
    Threads before;
    Threads otherwise;
    int turns = 0;
  };

  Stop run_until_stop();
  [[nodiscard]] Threads where(bool wanted) const;
  bool follow_control();
  void leave_if_empty(ir::Id opener);
  void step();
  void step_collective();
  bool pass_cluster_barrier();

  Launch& launch_;
  const ir::Kernel& kernel_;
  Cluster& cluster_;
  Clock clock_;
  Registers registers_;
  std::vector<std::vector<std::uint64_t>> locals_;
  Threads threads_;
  std::vector<Frame> frames_;
  ir::Id next_ = 0;
  ir::Id current_ = 0;
  std::size_t arrivals_ = 0;
  std::size_t waits_ = 0;
};

}  // namespace ringlet::testing::interpreter
