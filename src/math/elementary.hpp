// Sine, cosine, exponential, logarithm and square root to a few ulp, in float or double, without
// branches. A GPU's own are too rough, and have no double form.
//
// Nothing here relies on `fma` being fused, which Vulkan does not promise.
#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <span>
#include <type_traits>

#include "math/complex.hpp"

namespace ringlet::math {

// `Machine` names the `Real` whose precision its `Value` has, and brings what arithmetic cannot do.
// Each of its functions need only work within float's normal range:
//   power_of_two(k)            2ᵏ for a whole k
//   exponent_of(x)             ⌊log₂ x⌋, after rounding x to float
//   rough_reciprocal_root(x)   1/√x to 20 bits
// It also brings is_nan(x), since a Vulkan compiler may give any answer to a comparison with a NaN.
template <class Machine>
class Elementary {
  using V = typename Machine::Value;
  static constexpr bool wide = std::is_same_v<typename Machine::Real, double>;

 public:
  // {cos x, sin x}, for |x| to 10⁵ in float and 8·10⁸ in double. Beyond, the error is that of
  // moving x by a few ulp. NaN for an infinite x.
  static Complex<V> cosine_and_sine(V x) {
    // π/2 in pieces so short that their products with `quarters` are exact.
    constexpr std::array for_float{0x1.92p0, 0x1fp-16, 0xb5p-24, 0x44p-32, 0x42d18469p-64};
    constexpr std::array for_double{0x1.921fbp0, 0x54442dp-44, 0x184698p-68, 0x98cc51701b839ap-124};
    const V quarters = floor(x * (2 / std::numbers::pi) + 0.5);
    V rest = wide ? reduced(x, quarters, for_double) : reduced(x, quarters, for_float);
    rest = select(abs(rest) > 1.0, x.like(1), rest);  // Only where x is too coarse to have a phase.
    const V square = -(rest * rest);
    const V sine = fma(rest * square, factorial_series(square, 3, wide ? 17 : 9, 2), rest);
    const V cosine = factorial_series(square, 0, wide ? 16 : 10, 2);

    const V quadrant = quarters - 4.0 * floor(quarters * 0.25);
    const auto even = abs(abs(quadrant - 2.0) - 1.0) > 0.5;
    const V sign =
        select(abs(x) < infinity, select(quadrant > 1.5, x.like(-1), x.like(1)), x.like(undefined));
    return {select(even, cosine, -sine) * sign, select(even, sine, cosine) * sign};
  }

  static V exponential(V x) {
    constexpr double limit = wide ? 750 : 105;  // The result is then infinite, or 0.
    const V below = select(x < limit, x, x.like(limit));
    const V within = max(below, x.like(-limit));
    const V twos = floor(within * std::numbers::log2e + 0.5);
    const V rest = reduced(within, twos, log_of_two);
    const V result = scaled(factorial_series(rest, 0, wide ? 13 : 7, 1), twos);
    return select(Machine::is_nan(x), x, result);
  }

  static V logarithm(V x) {
    const Scaled near = near_one(x);
    const V twos = Machine::exponent_of(near.value * std::numbers::sqrt2);
    const V mantissa = near.value * Machine::power_of_two(-twos);
    // With f = m − 1 and s = f/(m + 1), log m = 2·atanh s = f − s·(f − 2s²/3 − 2s⁴/5 − …).
    const V excess = mantissa - 1.0;
    const V ratio = excess / (mantissa + 1.0);
    const V square = ratio * ratio;
    V series = x.like(0);
    for (int power = wide ? 21 : 9; power > 1; power -= 2) {
      series = fma(series, square, x.like(2.0 / power));
    }
    const V rest = fma(ratio, series * square - excess, excess);
    const V exponent = near.exponent + twos;
    const V result =
        fma(exponent, x.like(log_of_two[0]), fma(exponent, x.like(log_of_two[1]), rest));
    return with_edge_cases(x, result, -infinity);
  }

  static V square_root(V x) {
    const Scaled near = near_one(x);
    const V rough = Machine::rough_reciprocal_root(near.value);
    const V inverse = rough * (1.5 - 0.5 * (near.value * rough) * rough);
    const V root = near.value * inverse;
    const V better = fma(near.value - root * root, 0.5 * inverse, root);
    return with_edge_cases(x, scaled(better, near.exponent * 0.5), 0);
  }

 private:
  static constexpr double infinity = std::numeric_limits<double>::infinity();
  static constexpr double undefined = std::numeric_limits<double>::quiet_NaN();
  // The first piece is so short that its product with any exponent is exact.
  static constexpr std::array log_of_two = wide ? std::array{0xb17217f7p-32, 0xd1cf79abc9e3b398p-96}
                                                : std::array{0xb172p-16, 0x17f7d1cf79abp-64};

  // value · 2^exponent
  struct Scaled {
    V value;
    V exponent;
  };

  // x − count · Σ pieces. A Vulkan driver may add the pieces up first, which loses their point,
  // but it cannot reach across the `min`.
  static V reduced(V x, V count, std::span<const double> pieces) {
    for (const double piece : pieces) x = min(fma(count, x.like(-piece), x), x.like(0x1p100));
    return x;
  }

  // 1/first! + x/(first + stride)! + … up to the term with last!.
  static V factorial_series(V x, int first, int last, int stride) {
    V sum = x.like(0);
    for (int order = last; order >= first; order -= stride) {
      double factorial = 1;
      for (int factor = 2; factor <= order; ++factor) factorial *= factor;
      sum = fma(sum, x, x.like(1 / factorial));
    }
    return sum;
  }

  // x · 2^twos, in two halves, so that no factor overflows or vanishes before the result does.
  static V scaled(V x, V twos) {
    constexpr double shares = wide ? 10 : 2;
    const V share = floor(twos * (1 / shares));
    V half = Machine::power_of_two(share);
    if constexpr (wide) half = (half * half) * (half * half) * half;
    return x * Machine::power_of_two(twos - shares * share) * half * half;
  }

  // Brings x within float's normal range, by an even exponent. An edge case counts as 1.
  static Scaled near_one(V x) {
    Scaled near{select((x > 0.0) & (x < infinity), x, x.like(1)), x.like(0)};
    for (int shift = wide ? 512 : 64; shift >= 64; shift /= 2) {
      const double factor = std::ldexp(1.0, shift);
      const auto choose = [&](double if_large, double if_small, double otherwise) {
        return select(near.value > factor, x.like(if_large),
                      select(near.value < 1 / factor, x.like(if_small), x.like(otherwise)));
      };
      near = {near.value * choose(1 / factor, factor, 1), near.exponent + choose(shift, -shift, 0)};
    }
    return near;
  }

  // For a function that is infinite at infinity, and has no value below 0.
  static V with_edge_cases(V x, V result, double at_zero) {
    return select(x > 0.0, select(x < infinity, result, x),
                  select(x >= 0.0, x.like(at_zero), x.like(undefined)));
  }
};

}  // namespace ringlet::math
