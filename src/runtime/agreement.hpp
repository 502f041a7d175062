// Random input, and whether two results for it can both keep the accuracy promise.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/region.hpp"

namespace ringlet::runtime {

// From −1 to 1, or over an integer's range. One seed gives the same pattern in every type.
std::vector<std::byte> noise(Scalar scalar, std::int64_t count, int seed);

// Places where neither number is finite do not count. Where just one is, the error is not finite.
struct Difference {
  double squared_error = 0;
  double squared_size = 0;
  double largest = 0;

  Difference& operator+=(const Difference& other);
};

// Of floating-point numbers.
Difference compare(Scalar scalar, std::span<const std::byte> expected,
                   std::span<const std::byte> found);

// As a multiple of the most that two right results of `problem` may differ by. It may be NaN.
double over_promise(const Problem& problem, const Difference& difference);

}  // namespace ringlet::runtime
