// The first half of validating a transform: its axes, its lengths, and its two sides with their
// steps.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "api/step_lowering.hpp"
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
  Scalar precision = Scalar::f32;
  // As `lower_step` gives them. Integer input has a load step, to convert it.
  std::optional<Step> load;
  std::optional<Step> store;
  std::vector<StepArray> arrays;
};

// Refuses axes, lengths, types and shapes that do not fit together. `output_type` replaces that of
// the default output.
TransformShape transform_shape(const TransformSpec& spec, std::optional<DType> output_type = {});

}  // namespace ringlet::detail
