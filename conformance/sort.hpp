// Holds a device's sorts to std::stable_sort, bit for bit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "ringlet/sort.hpp"

namespace ringlet::conformance {

enum class KeyPattern : std::uint8_t {
  uniform,   // Any bits.
  skewed,    // Most bits are clear.
  few,       // A handful of different keys.
  extremes,  // Among others: both zeros, infinities, NaNs of either sign, the least and the
             // largest.
  sorted,
  reversed,
  constant,
};
inline constexpr int key_pattern_count = 7;

struct SortCase {
  SortSpec spec;
  KeyPattern pattern = KeyPattern::uniform;
  // Of the keys, values, offsets and count. An even one runs on host memory, an odd one on buffers.
  std::uint64_t seed = 1;
};

// Any kind, type, shape and option. An index and a seed name one for good.
SortCase make_sort_case(std::int64_t index, std::uint64_t seed,
                        std::int64_t max_keys = std::int64_t{1} << 18);
// One line that holds all of it.
std::string describe(const SortCase& test);

// Empty if the results are right, the inputs are unchanged, nothing else is written, and the
// scratch is within its bound. Else what went wrong.
std::string find_fault(const SortCase& test, const Device& device);

}  // namespace ringlet::conformance
