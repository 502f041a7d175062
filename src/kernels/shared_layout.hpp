#pragma once

#include <vector>

#include "kernels/tile.hpp"

namespace ringlet::kernels {

// Strides that lay `tile` out in at most `length` elements of shared memory, with the fewest bank
// conflicts found for these accesses. Padded strides, unlike an XOR swizzle, suit every radix and
// keep each of a thread's addresses a constant away from its first.
std::vector<int> choose_shared_strides(const Tile& tile, const Points& writes, const Points& reads,
                                       int element_bytes, int length);

// The elements that such a layout spans.
int shared_length(const Tile& tile, const std::vector<int>& strides);

}  // namespace ringlet::kernels
