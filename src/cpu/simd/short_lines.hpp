// Complex lines that fit in a few vectors, each transformed by one codelet with no tile.
#pragma once

#include "cpu/simd/interleaved.hpp"

namespace ringlet::cpu {

// For vectors as wide as those of `kernels`, and one direction. Null unless the length is one of a
// few from 16 to 256, and fills at most 32 vectors.
Across short_line_kernel(const VectorKernels& kernels, std::int64_t length, bool backward);

}  // namespace ringlet::cpu
