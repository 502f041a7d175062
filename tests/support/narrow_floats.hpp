// The 16-bit floats straight from their definition, as a reference for faster conversions.
#pragma once

#include <cstdint>

#include "core/problem.hpp"

namespace ringlet::testing {

// `scalar` is f16 or bf16.
float widen_float(std::uint16_t bits, Scalar scalar);
// Rounds to nearest even.
std::uint16_t narrow_float(float value, Scalar scalar);

}  // namespace ringlet::testing
