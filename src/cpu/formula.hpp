// A step's expression, compiled to run one operation at a time over a strip of a tile's rows.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "cpu/memory.hpp"
#include "cpu/simd/kernels.hpp"

namespace ringlet::cpu {

// The real parts and the imaginary ones.
using Columns = std::array<Column, 2>;

// A thread's memory for one strip. Registers come in pairs, which make complex rows.
class Registers {
 public:
  enum Pair : int { value, staged, total, first_tap };

  // Few enough that a short formula's registers stay in the nearest cache.
  static std::int64_t strip_rows(const Kernels& kernels) { return 2048 / kernels.vector_bytes; }

  Registers(const Kernels& kernels, int count);

  [[nodiscard]] Column operator[](int number) const {
    return {memory_ + number / 2 * pair_bytes_ + number % 2 * vector_bytes_, 2 * vector_bytes_};
  }
  [[nodiscard]] Columns pair(int number) const {
    return {(*this)[2 * number], (*this)[2 * number + 1]};
  }
  void clear(int pair) const;

 private:
  std::int64_t vector_bytes_;
  std::int64_t pair_bytes_;
  std::byte* memory_;
};

class Formula {
 public:
  // With no step, the result is the value.
  Formula(const Kernels& kernels, const std::optional<Step>& step);

  [[nodiscard]] int register_count() const { return register_count_; }
  // The value and the taps lie in their pairs, except for imaginary parts that are always 0.
  [[nodiscard]] Columns evaluate(const Registers& registers, bool real_value,
                                 std::int64_t rows) const;

 private:
  // A source is a register's number, or the complement of a constant's.
  static constexpr int zero = ~0;

  struct Instruction {
    Operation operation;
    int result;
    std::array<int, 3> operands;
  };

  void compile(const Kernels& kernels, const Step& step, std::vector<double>& constants);

  std::vector<Instruction> instructions_;
  Constants constants_;
  std::array<int, 2> results_{2 * Registers::value, 2 * Registers::value + 1};
  int register_count_ = 2 * Registers::first_tap;
};

}  // namespace ringlet::cpu
