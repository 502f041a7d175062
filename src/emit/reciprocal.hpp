// Division by a constant as a product and a shift. NVIDIA's assembler does not do this by itself.
#pragma once

#include <bit>
#include <cstdint>

namespace ringlet::emit {

// n / divisor = (n · multiplier + addend) >> (32 + shift), in 64 bits, for every 32-bit n.
struct Reciprocal {
  std::uint64_t multiplier = 0;  // Below 2³².
  std::uint64_t addend = 0;
  int shift = 0;
};

// `divisor` is above 2 and not a power of two.
constexpr Reciprocal reciprocal_of(std::uint32_t divisor) {
  const int shift = static_cast<int>(std::bit_width(divisor)) - 1;
  const std::uint64_t one = std::uint64_t{1} << (32 + shift);
  const std::uint64_t below = one / divisor;
  // An error of up to 2^shift never shows. The two roundings' errors add up to the divisor, so one
  // of them is that small. Rounding down is made good by taking n + 1 for n.
  if (divisor - one % divisor <= std::uint64_t{1} << shift) return {below + 1, 0, shift};
  return {below, below, shift};
}

}  // namespace ringlet::emit
