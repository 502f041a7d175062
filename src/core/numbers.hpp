// Integer arithmetic and number theory.
#pragma once

#include <cstdint>
#include <vector>

namespace ringlet {

constexpr std::int64_t divide_up(std::int64_t value, std::int64_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr std::int64_t round_up(std::int64_t value, std::int64_t multiple) {
  return divide_up(value, multiple) * multiple;
}

// Ascending, with repeats. None for 1.
std::vector<std::int64_t> prime_factors(std::int64_t n);
// 1 for 1.
std::int64_t largest_prime_factor(std::int64_t n);
// Ascending, with 1 and n.
std::vector<std::int64_t> divisors(std::int64_t n);
// The least number from `n` up with no prime factor above `largest_prime`, which is at most 13.
std::int64_t next_smooth(std::int64_t n, int largest_prime);

std::int64_t multiply_mod(std::int64_t a, std::int64_t b, std::int64_t modulus);
// The least g whose powers run through every residue but 0.
std::int64_t primitive_root(std::int64_t prime);

}  // namespace ringlet
