#include "bench/checks.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>

namespace ringlet::bench {

double check_error(const Case& test, double relative_error) {
  // Room for the peer's own rounding, yet one wrong number among 2²⁷ exceeds it. The accuracy
  // promise is the conformance suite's to check.
  constexpr double most_units = 16;
  const std::int64_t points = test.job == Job::spectrogram ? frame_length : test.points();
  const double digits = std::log2(std::max(static_cast<double>(points), 2.0));
  const double units = relative_error / ((test.float64 ? 0x1p-52 : 0x1p-23) * std::sqrt(digits));
  if (units <= most_units) return units;
  std::ostringstream message;
  message << "wrong result: the relative error is " << relative_error;
  throw std::runtime_error(message.str());
}

double check_shifts(const Case& test, std::span<const float> results, double tolerance) {
  const Recipe recipe = test.recipe();
  const std::int64_t pitch = test.output().pitch;
  double largest = 0;
  for (std::int64_t pair = 0; pair < test.batch; ++pair) {
    for (const int axis : {0, 1}) {
      const float found = results[pair * pitch + axis];
      const double error = std::abs(found - true_shift(recipe, pair, axis));
      largest = std::max(largest, error);
      if (error <= tolerance) continue;
      std::ostringstream message;
      message << "wrong result: pair " << pair << " moved by " << true_shift(recipe, pair, axis)
              << " along axis " << axis << ", not " << found;
      throw std::runtime_error(message.str());
    }
  }
  return largest;
}

}  // namespace ringlet::bench
