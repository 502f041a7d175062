#pragma once

#include <bit>
#include <complex>
#include <cstdint>
#include <vector>

#include "core/roots.hpp"

namespace ringlet::math {

// The textbook product, without the slow care that std::complex takes over infinities.
template <class Real>
std::complex<Real> multiply(const std::complex<Real>& a, const std::complex<Real>& b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

// All n-th roots of unity, each the product of two out of about 2√n stored ones, and so good to
// two units in the last place of `Real`. Round them to a narrower type before use.
template <class Real>
class RootTable {
 public:
  explicit RootTable(std::int64_t n)
      : n_(n), shift_(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(n)) / 2)) {
    const std::int64_t step = std::int64_t{1} << shift_;
    for (std::int64_t k = 0; k < step; ++k) fine_.push_back(exact(k));
    for (std::int64_t k = 0; k < n; k += step) coarse_.push_back(exact(k));
  }

  // exp(−2πi·k/n), for k from 0 up.
  std::complex<Real> operator()(std::int64_t k) const {
    if (k >= n_) k %= n_;
    if (4 * k == n_ || 2 * k == n_ || 4 * k == 3 * n_) return exact(k);
    return multiply(coarse_[k >> shift_], fine_[k & ((std::int64_t{1} << shift_) - 1)]);
  }

 private:
  [[nodiscard]] std::complex<Real> exact(std::int64_t k) const {
    const Root root = unit_root(k, n_);
    return {static_cast<Real>(root.real), static_cast<Real>(root.imag)};
  }

  std::int64_t n_;
  int shift_;
  std::vector<std::complex<Real>> fine_;
  std::vector<std::complex<Real>> coarse_;
};

}  // namespace ringlet::math
