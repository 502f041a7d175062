// Finds the order of as many keys as the cache holds, without moving them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/sort_keys.hpp"

namespace ringlet::cpu {

// The most bits that a pass sorts by. Its counters then fit in the first-level cache.
inline constexpr int max_digit_bits = 11;

// The low half of entry i is the position of the i-th key in order. The entries are the calling
// thread's, until its next call.
const std::uint64_t* order_of(const KeyLoops& loops, const KeyOrder& order, const std::byte* keys,
                              std::int64_t count);

}  // namespace ringlet::cpu
