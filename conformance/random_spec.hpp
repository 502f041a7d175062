#pragma once

#include <cstdint>

#include "conformance/random.hpp"
#include "ringlet/transform.hpp"

namespace ringlet::conformance {

// A valid transform of any kind, shape and layout, with at most `max_points` points in all.
TransformSpec random_spec(Random& random, std::int64_t max_points);

// Its first and last steps. Between them, set the axes, their lengths and the input's shape.
void choose_kind(Random& random, TransformSpec& spec);
void choose_layouts(Random& random, TransformSpec& spec);

// Whether no prime factor of `length` is above 13.
bool is_smooth(std::int64_t length);

}  // namespace ringlet::conformance
