#include "cpu/direct/twiddles.hpp"

#include <algorithm>
#include <bit>

namespace ringlet::cpu::direct {

Twiddles::Twiddles(std::int64_t n, Sense sense) : n_(n) {
  // At least 64 coarse steps, so that a fine one is small.
  const auto bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(n)));
  shift_ = std::clamp(bits - 7, 0, bits / 2);
  const math::RootTable<long double> roots(n);
  const auto root = [&](std::int64_t k) { return sense.backward ? std::conj(roots(k)) : roots(k); };
  const std::int64_t step = std::int64_t{1} << shift_;
  for (std::int64_t k = 0; k < step; ++k) fine_.emplace_back(root(k) - 1.0L);
  for (std::int64_t k = 0; k < n; k += step) {
    const std::complex<long double> exact = root(k) * static_cast<long double>(sense.scale);
    const std::complex<double> high(exact);
    coarse_.push_back({high, std::complex<double>(exact - std::complex<long double>(high))});
  }
}

void Twiddles::write(std::int64_t first, std::int64_t step, int count, Scalar precision,
                     std::byte* to) const {
  precision == Scalar::f64 ? write(first, step, count, reinterpret_cast<double*>(to))
                           : write(first, step, count, reinterpret_cast<float*>(to));
}

}  // namespace ringlet::cpu::direct
