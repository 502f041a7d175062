// The interpreter's values and arithmetic. An instruction runs across all threads at once.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "ir/kernel.hpp"

namespace ringlet::testing::interpreter {

// The threads that run the current instruction, ascending.
using Threads = std::vector<std::uint32_t>;

// One value's bits in every thread. A constant has a single entry.
struct Column {
  const std::uint64_t* bits = nullptr;
  std::uint32_t thread_mask = 0;

  std::uint64_t operator[](std::uint32_t thread) const { return bits[thread & thread_mask]; }
};

// Holds the values of one workgroup. A dead value's column is used again, to stay in the cache.
class Registers {
 public:
  explicit Registers(const ir::Kernel& kernel);

  [[nodiscard]] Column read(ir::Id id, int lane = 0) const;
  std::uint64_t* write(ir::Id id, int lane = 0) { return &bits_[starts_[id][lane]]; }

 private:
  const ir::Kernel& kernel_;
  std::vector<std::array<std::size_t, 4>> starts_;
  std::vector<std::uint64_t> bits_;
};

// Runs an instruction whose value follows from its operands alone.
void compute(const ir::Kernel& kernel, ir::Id id, const Threads& threads, Registers& registers);

// Runs a ballot or a shuffle, within aligned runs of `width` of all the workgroup's threads.
void exchange(const ir::Instruction& instruction, std::uint32_t width, const Threads& threads,
              const Registers& registers, std::uint64_t* results);

}  // namespace ringlet::testing::interpreter
