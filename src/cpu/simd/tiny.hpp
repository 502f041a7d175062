// Transforms so short that one line stays in registers, a complex number in each.
#pragma once

#include "cpu/simd/interleaved.hpp"

namespace ringlet::cpu {

constexpr int longest_tiny_line = 16;

// Each is null without SIMD, or unless the length is from 2 to the longest.
Across tiny_complex_kernel(Scalar precision, std::int64_t length);
// The length must also be even, and at least 4. Backward, the output is real.
Across tiny_real_kernel(Scalar precision, std::int64_t length);

}  // namespace ringlet::cpu
