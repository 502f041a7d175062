// The arguments of a problem under test, in host memory.
#pragma once

#include <complex>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "core/problem.hpp"

namespace ringlet::testing {

using Exact = std::complex<long double>;

// The spacing of a floating-point type's numbers above 1.
long double epsilon_of(Scalar scalar);

// A `place` counts elements from the argument's start, so it includes the operand's offset.
class ProblemArguments {
 public:
  explicit ProblemArguments(std::uint64_t seed) : random_(seed) {}

  // New bytes are all ones.
  void reserve(const Operand& array, std::int64_t elements);
  // Each part is random, from a quarter of full scale up to it. That is ±1 for floating point.
  void fill(const Operand& array, std::int64_t place);
  [[nodiscard]] Exact read(const Operand& array, std::int64_t place) const;
  void restore(const ProblemArguments& from, const Operand& array, std::int64_t place);

  [[nodiscard]] std::vector<std::span<std::byte>> spans();
  // Names the first byte that differs, if any does.
  [[nodiscard]] std::string difference(const ProblemArguments& other) const;

 private:
  std::vector<std::vector<std::byte>> bytes_;
  std::mt19937_64 random_;
};

}  // namespace ringlet::testing
