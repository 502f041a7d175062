// Sine and cosine of an angle that depends on data. A device's own may be off by 2⁻¹¹.
#pragma once

#include <array>
#include <cstddef>

#include "math/complex.hpp"

namespace ringlet::math {

// The coefficients run from the highest power down.
template <class V, std::size_t Count>
V polynomial(V x, const std::array<float, Count>& coefficients) {
  V sum = like(x, coefficients[0]);
  for (std::size_t power = 1; power < Count; ++power) {
    sum = fma(sum, x, like(x, coefficients[power]));
  }
  return sum;
}

// exp(2πi·turns) to within 3·10⁻⁷, for |turns| below 2²¹. Exact at every half turn.
template <class V>
Complex<V> phasor(V turns) {
  // Taylor series in half turns, over the quarter turn either side of the nearest half turn.
  constexpr std::array sine{-7.3704309e-3F, 8.2145887e-2F, -0.59926453F,
                            2.5501640F,     -5.1677128F,   3.1415927F};
  constexpr std::array cosine{1.9295743e-3F, -2.5806891e-2F, 0.23533063F, -1.3352628F,
                              4.0587121F,    -4.9348022F,    1.0F};
  const V halves = turns * 2.0F;
  const V nearest = floor(halves + 0.5F);
  const V rest = halves - nearest;
  const V sign = 1.0F - 2.0F * (nearest - 2.0F * floor(nearest * 0.5F));
  const V square = rest * rest;
  return {polynomial(square, cosine) * sign, polynomial(square, sine) * (rest * sign)};
}

}  // namespace ringlet::math
