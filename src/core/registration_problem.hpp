// What to register. It is validated once, where the public specification becomes this.
#pragma once

#include <cstdint>

#include "core/problem.hpp"

namespace ringlet {

// A stack of images. Strides count pixels; `pair_stride` is 0 for one reference that serves all.
struct ImageStack {
  Scalar scalar = Scalar::f32;  // u8, u16, f32 or f64. Arithmetic is always f32.
  std::int64_t offset = 0;
  std::int64_t pair_stride = 0;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 1;
};

// The arguments are the reference, the moved images and the results.
struct RegistrationProblem {
  static constexpr int result_floats = 4;  // dy, dx, confidence, reliable

  std::int64_t pairs = 1;  // These three are at least 1.
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  ImageStack reference;
  ImageStack moved;
  bool subpixel = true;
};

}  // namespace ringlet
