#include "support/narrow_floats.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace ringlet::testing {
namespace {

struct Format {
  explicit Format(Scalar scalar)
      : fraction_bits(scalar == Scalar::f16 ? 10 : 7),
        least_exponent(scalar == Scalar::f16 ? -14 : -126),
        infinity(0x8000 - (1 << fraction_bits)) {}

  int fraction_bits;
  int least_exponent;  // Of a normal number.
  int infinity;
};

}  // namespace

float widen_float(std::uint16_t bits, Scalar scalar) {
  const Format format(scalar);
  const int magnitude = bits & 0x7fff;
  if (magnitude > format.infinity) return std::numeric_limits<float>::quiet_NaN();
  const int binade = std::max((magnitude >> format.fraction_bits) - 1, 0);
  const auto steps = static_cast<float>(magnitude - (binade << format.fraction_bits));
  const float value =
      magnitude == format.infinity
          ? std::numeric_limits<float>::infinity()
          : std::ldexp(steps, format.least_exponent + binade - format.fraction_bits);
  return bits >= 0x8000 ? -value : value;
}

std::uint16_t narrow_float(float value, Scalar scalar) {
  if (std::isnan(value)) return 0x7fff;
  const Format format(scalar);
  int magnitude = format.infinity;
  if (std::isfinite(value)) {
    const int exponent = std::max(std::ilogb(value), format.least_exponent);
    const double steps = std::ldexp(double{std::abs(value)}, format.fraction_bits - exponent);
    magnitude = std::min(magnitude, ((exponent - format.least_exponent) << format.fraction_bits) +
                                        static_cast<int>(std::nearbyint(steps)));
  }
  return static_cast<std::uint16_t>(magnitude | (std::signbit(value) ? 0x8000 : 0));
}

}  // namespace ringlet::testing
