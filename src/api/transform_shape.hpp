// The first half of validating a transform: its axes, its lengths and the layouts of its two sides.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "ringlet/transform.hpp"

namespace ringlet::detail {

std::string_view name_of(Transform kind);
bool is_cosine_or_sine(Transform kind);
bool is_real_transform(Transform kind);

struct TransformShape {
  std::vector<std::size_t> axes;  // At least one, all different, in the caller's order.
  Shape lengths;                  // For each of `axes`, at least 1.
  Layout input;                   // These two have passed `checked`.
  Layout output;
  Layout declared_output;  // What `output_layout` gives.
};

// Refuses axes, lengths, types and shapes that do not fit together.
TransformShape transform_shape(const TransformSpec& spec);

}  // namespace ringlet::detail
