// The 16-bit floating-point formats.
#pragma once

#include <bit>
#include <cstdint>

namespace ringlet::cpu {

template <int FractionBits>
class Half {
 public:
  Half() = default;
  // To the nearest, ties to even. Going straight from double avoids rounding twice.
  explicit Half(double value) {
    const auto wide = std::bit_cast<std::uint64_t>(value);
    bits_ = static_cast<std::uint16_t>((wide >> 48 & sign_bit) | narrowed(wide << 1 >> 1));
  }

  explicit operator double() const {
    const std::uint64_t magnitude = bits_ & ~sign_bit;
    std::uint64_t wide = (magnitude << dropped_bits) + rebias;
    if (magnitude >= infinity) wide |= wide_infinity;
    if (magnitude < least_normal) {
      wide = std::bit_cast<std::uint64_t>(std::bit_cast<double>(subnormal_base + magnitude) -
                                          std::bit_cast<double>(subnormal_base));
    }
    return std::bit_cast<double>(wide | (bits_ & sign_bit) << 48);
  }

 private:
  static constexpr int dropped_bits = 52 - FractionBits;
  static constexpr std::uint64_t sign_bit = 0x8000;
  static constexpr std::uint64_t least_normal = std::uint64_t{1} << FractionBits;
  static constexpr std::uint64_t infinity = sign_bit - least_normal;
  static constexpr std::uint64_t wide_infinity = std::uint64_t{0x7ff} << 52;
  static constexpr std::uint64_t rebias = (1023 - (infinity >> (FractionBits + 1))) << 52;
  // The double whose last place is worth the least subnormal.
  static constexpr std::uint64_t subnormal_base = rebias + (std::uint64_t{dropped_bits + 1} << 52);

  static std::uint64_t narrowed(std::uint64_t wide) {
    if (wide > wide_infinity) return infinity | least_normal / 2;
    if (wide < rebias + (least_normal << dropped_bits)) {
      const double sum = std::bit_cast<double>(wide) + std::bit_cast<double>(subnormal_base);
      return std::bit_cast<std::uint64_t>(sum) - subnormal_base;
    }
    const std::uint64_t nearly_half = (std::uint64_t{1} << (dropped_bits - 1)) - 1;
    const std::uint64_t odd = wide >> dropped_bits & 1;
    const std::uint64_t rounded = (wide - rebias + nearly_half + odd) >> dropped_bits;
    return rounded < infinity ? rounded : infinity;
  }

  std::uint16_t bits_;
};

using Float16 = Half<10>;
using BFloat16 = Half<7>;

}  // namespace ringlet::cpu
