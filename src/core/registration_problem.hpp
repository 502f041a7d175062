// What to register. It is validated once, where the public specification becomes this.
#pragma once

#include <cstdint>
#include <vector>

#include "core/problem.hpp"

namespace ringlet {

// A stack of images, which may overlap. Strides count pixels.
struct ImageStack {
  Scalar scalar = Scalar::f32;  // u8, u16, f32 or f64. Arithmetic is always f32.
  std::int64_t offset = 0;
  std::vector<std::int64_t> batch_strides;  // 0 where one image serves all.
  std::vector<std::int64_t> strides;
};

// The arguments are the reference, the moved images and the results. Those have a row for each
// pair, in the batch's C order: the shift along each axis, the confidence, and 1 if reliable.
struct RegistrationProblem {
  static constexpr int max_rank = 3;
  // Positions are floats, and must be exact to half a pixel.
  static constexpr std::int64_t max_side = std::int64_t{1} << 23;

  std::vector<std::int64_t> batch{1};   // At least one axis, the outermost first. None is empty.
  std::vector<std::int64_t> shape;      // Of one image: 1 to `max_rank` sides, none empty.
  std::vector<std::int64_t> max_shift;  // For each side, and at most half of it.
  ImageStack reference;
  ImageStack moved;
  bool subpixel = true;

  [[nodiscard]] int result_floats() const { return static_cast<int>(shape.size()) + 2; }
  [[nodiscard]] std::int64_t pairs() const {
    std::int64_t count = 1;
    for (const std::int64_t length : batch) count *= length;
    return count;
  }
};

// The pixels from a stack's first image to that of `pair`. The outermost length is not used.
template <class Integer>
Integer start_of_pair(const ImageStack& stack, const std::vector<std::int64_t>& batch,
                      Integer pair) {
  Integer start = 0;
  for (std::size_t axis = batch.size() - 1; axis > 0; --axis) {
    start = start + pair % batch[axis] * stack.batch_strides[axis];
    pair = pair / batch[axis];
  }
  return start + pair * stack.batch_strides.front();
}

}  // namespace ringlet
