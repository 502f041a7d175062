// What a transform should give, by NumPy's and SciPy's definitions. Shares no code with the
// library.
#pragma once

#include <cstdint>
#include <vector>

#include "conformance/elements.hpp"
#include "ringlet/transform.hpp"

namespace ringlet::conformance {

// A valid specification's axes and shapes, with every default filled in.
struct Geometry {
  std::vector<int> axes;  // None is negative.
  Shape lengths;          // One for each of `axes`.
  Shape read_shape;       // The part of the input that cropping leaves.
  Shape padded_shape;     // The input after cropping and padding.
  Shape output_shape;
};

Geometry geometry_of(const TransformSpec& spec);

bool is_trigonometric(Transform kind);
bool needs_float64(const TransformSpec& spec);
// The length of the Fourier transform that one axis amounts to: 2n for most DCTs and DSTs.
std::int64_t period_of(const TransformSpec& spec, std::int64_t length);

// Takes the values within `read_shape` and gives those of `output_shape`. Works in double for a
// float32 transform and in long double for a float64 one.
Values reference_transform(const TransformSpec& spec, Values values);

}  // namespace ringlet::conformance
