// The ways to break a length into butterflies, or into passes.
#pragma once

#include <cstdint>
#include <vector>

#include "plan/stage.hpp"

namespace ringlet::plan {

// A larger butterfly would not fit in a thread's registers.
inline constexpr int max_radix = 32;
// Lengths with no larger prime factor have the tighter accuracy promise, and always use
// butterflies.
inline constexpr int largest_smooth_prime = 13;

using Factoring = std::vector<Factor>;

// Candidates for a Dft within a tile, the largest butterfly first and Rader's factors last. Those
// whose product exceeds `length` use Bluestein's algorithm.
std::vector<Factoring> factorings(int length);

// Candidates for the padded length of Bluestein's algorithm.
std::vector<std::int64_t> bluestein_lengths(std::int64_t length);

// Some of the most even ways to write `length` as a product of `parts` numbers from 2 to `largest`.
std::vector<std::vector<std::int64_t>> even_splits(std::int64_t length, int parts,
                                                   std::int64_t largest);

// The real operations of one butterfly.
int butterfly_operations(int radix);

}  // namespace ringlet::plan
