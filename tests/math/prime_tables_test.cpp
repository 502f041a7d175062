#include "math/prime_tables.hpp"

#include <gtest/gtest.h>

#include <random>

#include "math/root_table.hpp"

namespace ringlet::math {
namespace {

using Exact = std::complex<long double>;
using Signal = std::vector<Exact>;

Exact root(std::int64_t k, std::int64_t n) { return {unit_root(k, n).real, unit_root(k, n).imag}; }

Signal direct_dft(const Signal& x) {
  const std::int64_t n = std::ssize(x);
  Signal roots(n);
  Signal bins(n);
  for (std::int64_t k = 0; k < n; ++k) roots[k] = root(k, n);
  for (std::int64_t k = 0; k < n; ++k) {
    for (std::int64_t j = 0; j < n; ++j) bins[k] += x[j] * roots[j * k % n];
  }
  return bins;
}

Signal random_signal(std::int64_t n) {
  std::mt19937 generator(n);
  std::normal_distribution<long double> normal;
  Signal x(n);
  for (Exact& value : x) value = {normal(generator), normal(generator)};
  return x;
}

void expect_dft(const Signal& x, const Signal& bins, Scalar precision) {
  const Signal expected = direct_dft(x);
  long double error = 0;
  long double size = 0;
  for (std::size_t k = 0; k < x.size(); ++k) {
    error += std::norm(bins[k] - expected[k]);
    size += std::norm(expected[k]);
  }
  EXPECT_LT(std::sqrt(error / size), precision == Scalar::f64 ? 2e-16 : 2e-15) << x.size();
}

TEST(PrimeTables, RaderGivesTheDft) {
  for (const Scalar precision : {Scalar::f32, Scalar::f64}) {
    for (const std::int64_t prime : {2, 3, 17, 59, 83, 257, 359}) {
      const Signal x = random_signal(prime);
      const auto order = rader_order(prime);
      const Table spectrum = rader_spectrum(prime, precision);
      Signal a;
      for (const std::int64_t index : order) a.push_back(x[index]);
      a = direct_dft(a);
      Signal bins(prime, x[0] + a[0]);
      for (std::size_t q = 0; q < a.size(); ++q) a[q] *= Exact(spectrum[q]);
      a = direct_dft(a);
      for (std::size_t q = 0; q < a.size(); ++q) bins[order[q]] = x[0] + a[q];
      expect_dft(x, bins, precision);
    }
  }
}

TEST(PrimeTables, BluesteinGivesTheDft) {
  for (const Scalar precision : {Scalar::f32, Scalar::f64}) {
    for (const auto& [n, padded] : {std::pair{1, 1}, {2, 2}, {17, 32}, {47, 93}, {202, 420}}) {
      const Signal x = random_signal(n);
      const Table chirp = bluestein_chirp(n);
      const Table spectrum = bluestein_spectrum(n, padded, precision);
      Signal a(padded);
      for (int j = 0; j < n; ++j) a[j] = x[j] * Exact(chirp[j]);
      a = direct_dft(a);
      for (int k = 0; k < padded; ++k) a[k] = std::conj(a[k] * Exact(spectrum[k]));
      a = direct_dft(a);
      for (int k = 0; k < n; ++k) a[k] = Exact(chirp[k]) * std::conj(a[k]);
      expect_dft(x, a, precision);
    }
  }
}

TEST(PrimeTables, TheChirpKeepsItsAccuracyFarOut) {
  const std::int64_t n = 1000003;
  const Table chirp = bluestein_chirp(n);
  for (std::int64_t j = n - 1; j > 0; j -= 9973) {
    EXPECT_LT(std::abs(Exact(chirp[j]) - root(j * j, 2 * n)), 1e-16) << j;
  }
}

TEST(RootTable, AgreesWithTheSeriesAndIsExactOnTheAxes) {
  for (const std::int64_t n : {1, 2, 7, 1000, 4096}) {
    const RootTable<long double> roots(n);
    for (std::int64_t k = 0; k < 2 * n; ++k) {
      ASSERT_LE(std::abs(roots(k) - root(k, n)), 4 * k % n == 0 ? 0 : 1e-18) << k << '/' << n;
    }
  }
}

}  // namespace
}  // namespace ringlet::math
