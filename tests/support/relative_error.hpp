#pragma once

#include <cmath>
#include <limits>

#include "conformance/elements.hpp"

namespace ringlet::testing {

// In the L2 norm. Infinite if the sizes differ.
inline double relative_error(const conformance::Values& actual,
                             const conformance::Values& expected) {
  if (actual.size() != expected.size()) return std::numeric_limits<double>::infinity();
  long double error = 0;
  long double signal = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    error += std::norm(actual[i] - expected[i]);
    signal += std::norm(expected[i]);
  }
  return static_cast<double>(std::sqrt(error / signal));
}

template <class Range>
conformance::Values values_of(const Range& range) {
  return {range.begin(), range.end()};
}

}  // namespace ringlet::testing
