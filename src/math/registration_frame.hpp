// The sizes of a registration. Every job has three axes here: one of lower rank gains leading axes
// of length 1, which the method skips.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "core/numbers.hpp"
#include "core/registration_problem.hpp"

namespace ringlet::math::registration {

inline constexpr int axis_count = RegistrationProblem::max_rank;
// The axis along which the spectrum is halved.
inline constexpr int last_axis = axis_count - 1;

template <class T>
using PerAxis = std::array<T, axis_count>;

// A problem's values for each of its axes, after `absent` for each that it lacks.
inline PerAxis<std::int64_t> on_all_axes(const std::vector<std::int64_t>& values,
                                         std::int64_t absent) {
  PerAxis<std::int64_t> all{absent, absent, absent};
  std::copy_backward(values.begin(), values.end(), all.end());
  return all;
}

// One axis of the images.
struct Extent {
  // Where the pivot lies: the pixel that all others of its image are measured from.
  [[nodiscard]] std::int64_t centre() const { return length / 2; }
  // Whether it has a frequency beside 0 and the Nyquist one.
  [[nodiscard]] bool has_detail() const { return padded > 2; }
  [[nodiscard]] bool is_limited() const { return reach < length / 2; }
  // The peak is not searched for at so many positions of the surface, from `reach` + 1 on.
  [[nodiscard]] std::int64_t excluded() const { return is_limited() ? padded - 2 * reach - 1 : 0; }

  std::int64_t length = 1;
  std::int64_t padded = 1;  // The transform's length: even and 7-smooth, or 1.
  std::int64_t reach = 0;   // The largest shift. At least half of the axis always overlaps.
};

struct Frame {
  Frame() = default;
  explicit Frame(const RegistrationProblem& problem) {
    const auto lengths = on_all_axes(problem.shape, 1);
    const auto reaches = on_all_axes(problem.max_shift, 0);
    for (int axis = last_axis; axis >= 0; --axis) {
      if (lengths[axis] == 1 && axis != last_axis) continue;
      axes[axis] = {lengths[axis], 2 * next_smooth(divide_up(lengths[axis], 2), 7), reaches[axis]};
      first = axis;
    }
  }

  const Extent& operator[](int axis) const { return axes[axis]; }
  [[nodiscard]] PerAxis<std::int64_t> lengths() const {
    return {axes[0].length, axes[1].length, axes[2].length};
  }
  [[nodiscard]] PerAxis<std::int64_t> padded() const {
    return {axes[0].padded, axes[1].padded, axes[2].padded};
  }
  // The bins that count: the last axis ends before its Nyquist frequency.
  [[nodiscard]] PerAxis<std::int64_t> half_spectrum() const {
    return {axes[0].padded, axes[1].padded, axes[2].padded / 2};
  }
  [[nodiscard]] std::int64_t points() const {
    return axes[0].padded * axes[1].padded * axes[2].padded;
  }
  [[nodiscard]] float longest_side() const {
    return static_cast<float>(std::max({axes[0].length, axes[1].length, axes[2].length}));
  }

  PerAxis<Extent> axes;
  int first = last_axis;  // The axes before this one have length 1.
};

}  // namespace ringlet::math::registration
