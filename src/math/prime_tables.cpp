#include "math/prime_tables.hpp"

#include <array>
#include <utility>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "math/root_table.hpp"

namespace ringlet::math {
namespace {

constexpr int largest_radix = 31;

template <class Real>
using Signal = std::vector<std::complex<Real>>;
template <class Real>
using Terms = std::array<std::complex<Real>, largest_radix>;

template <class Real>
void small_dft(const Terms<Real>& x, const Terms<Real>& roots, int radix, std::complex<Real>* out,
               std::int64_t stride) {
  if (radix == 4) {
    const std::complex<Real> odd = x[1] - x[3];
    const std::complex<Real> turned(odd.imag(), -odd.real());
    out[0] = (x[0] + x[2]) + (x[1] + x[3]);
    out[stride] = (x[0] - x[2]) + turned;
    out[2 * stride] = (x[0] + x[2]) - (x[1] + x[3]);
    out[3 * stride] = (x[0] - x[2]) - turned;
    return;
  }
  for (int k = 0; k < radix; ++k) {
    std::complex<Real> sum = x[0];
    for (int j = 1, power = k; j < radix; ++j, power += power + k < radix ? k : k - radix) {
      sum += multiply(x[j], roots[power]);
    }
    out[k * stride] = sum;
  }
}

// One Stockham stage: joins transforms of length `done` into ones `radix` times as long.
template <class Real>
void join(const Signal<Real>& in, Signal<Real>& out, const RootTable<Real>& roots,
          std::int64_t done, int radix) {
  const std::int64_t stride = std::ssize(in) / radix;
  const std::int64_t rest = stride / done;
  Terms<Real> radix_roots;
  Terms<Real> twiddles;
  Terms<Real> terms;
  for (int j = 0; j < radix; ++j) radix_roots[j] = roots(j * stride);
  for (std::int64_t k = 0; k < done; ++k) {
    for (int j = 1; j < radix; ++j) twiddles[j] = roots(j * k * rest);
    for (std::int64_t i = 0; i < rest; ++i) {
      const std::complex<Real>* first = &in[k * radix * rest + i];
      terms[0] = *first;
      for (int j = 1; j < radix; ++j) terms[j] = multiply(first[j * rest], twiddles[j]);
      small_dft(terms, radix_roots, radix, &out[k * rest + i], stride);
    }
  }
}

template <class Real>
Signal<Real> smooth_dft(Signal<Real> x) {
  const std::int64_t n = std::ssize(x);
  const RootTable<Real> roots(n);
  Signal<Real> other(x.size());
  for (std::int64_t done = 1; done < n;) {
    const std::int64_t radix = n / done % 4 == 0 ? 4 : prime_factors(n / done).front();
    ensure(radix <= largest_radix, "a smooth padded length");
    join(x, other, roots, done, static_cast<int>(radix));
    x.swap(other);
    done *= radix;
  }
  return x;
}

template <class Real>
Signal<Real> chirp(std::int64_t n) {
  const RootTable<Real> roots(2 * n);
  Signal<Real> values(n);
  // The square is kept modulo 2n as it grows, so it is exact at any length.
  for (std::int64_t j = 0, square = 0; j < n; ++j) {
    values[j] = roots(square);
    square += 2 * j + 1;
    if (square >= 2 * n) square -= 2 * n;
  }
  return values;
}

template <class Real>
Signal<Real> chirp_spectrum(const Signal<Real>& chirps, std::int64_t padded) {
  Signal<Real> filter(padded);
  for (std::int64_t j = 0; j < std::ssize(chirps); ++j) {
    filter[j] = filter[j > 0 ? padded - j : 0] = std::conj(chirps[j]) / static_cast<Real>(padded);
  }
  return smooth_dft(std::move(filter));
}

template <class Real>
Signal<Real> dft(Signal<Real> x) {
  const std::int64_t n = std::ssize(x);
  if (largest_prime_factor(n) <= largest_radix) return smooth_dft(std::move(x));
  const Signal<Real> chirps = chirp<Real>(n);
  const Signal<Real> spectrum = chirp_spectrum(chirps, next_smooth(2 * n - 2, 3));
  for (std::int64_t j = 0; j < n; ++j) x[j] = multiply(x[j], chirps[j]);
  x.resize(spectrum.size());
  x = smooth_dft(std::move(x));
  for (std::size_t k = 0; k < x.size(); ++k) x[k] = std::conj(multiply(x[k], spectrum[k]));
  x = smooth_dft(std::move(x));
  x.resize(n);
  for (std::int64_t k = 0; k < n; ++k) x[k] = multiply(std::conj(x[k]), chirps[k]);
  return x;
}

// The inverse DFT of the roots in Rader's order.
template <class Real>
Signal<Real> root_spectrum(std::int64_t prime) {
  const RootTable<Real> roots(prime);
  Signal<Real> filter;
  filter.reserve(prime - 1);
  for (const std::int64_t power : rader_order(prime)) filter.push_back(std::conj(roots(power)));
  filter = dft(std::move(filter));
  for (auto& bin : filter) bin = std::conj(bin) / static_cast<Real>(prime - 1);
  return filter;
}

Table rounded(const Signal<long double>& values) { return Table(values.begin(), values.end()); }

}  // namespace

std::vector<std::int64_t> rader_order(std::int64_t prime) {
  const std::int64_t root = primitive_root(prime);
  std::vector<std::int64_t> order(prime - 1, 1);
  for (std::size_t q = 1; q < order.size(); ++q) order[q] = multiply_mod(order[q - 1], root, prime);
  return order;
}

Table rader_spectrum(std::int64_t prime, Scalar precision) {
  if (precision == Scalar::f64) return rounded(root_spectrum<long double>(prime));
  return root_spectrum<double>(prime);
}

Table bluestein_chirp(std::int64_t n) { return rounded(chirp<long double>(n)); }

Table bluestein_spectrum(std::int64_t n, std::int64_t padded, Scalar precision) {
  ensure(padded >= n && padded >= 2 * n - 2, "room for the chirp in both directions");
  if (precision == Scalar::f64) return rounded(chirp_spectrum(chirp<long double>(n), padded));
  return chirp_spectrum(chirp<double>(n), padded);
}

}  // namespace ringlet::math
