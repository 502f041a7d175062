// The constants of direct transforms.
#pragma once

#include <complex>
#include <vector>

#include "cpu/memory.hpp"
#include "math/root_table.hpp"

namespace ringlet::cpu::direct {

// Which way a DFT goes, and what multiplies its result.
struct Sense {
  bool backward = false;
  double scale = 1;
};

// The scale times exp(∓2πi·k/n), for k from 0 up, to little more than half a unit in the last
// place. Each is c + c·(f − 1), with c kept in two parts and f near 1, which needs no wider
// arithmetic.
class Twiddles {
 public:
  Twiddles(std::int64_t n, Sense sense);

  std::complex<double> operator()(std::int64_t k) const {
    std::complex<double> value;
    write(k < n_ ? k : k % n_, 0, 1, reinterpret_cast<double*>(&value));
    return value;
  }

  // Those of first, first + step and so on, all below n, interleaved in the working precision.
  void write(std::int64_t first, std::int64_t step, int count, Scalar precision,
             std::byte* to) const;

 private:
  template <class Real>
  void write(std::int64_t first, std::int64_t step, int count, Real* to) const {
    const std::int64_t mask = (std::int64_t{1} << shift_) - 1;
    for (std::int64_t k = first; count > 0; --count, k += step, to += 2) {
      const auto& [high, low] = coarse_[k >> shift_];
      const std::complex<double>& fine = fine_[k & mask];
      to[0] = static_cast<Real>(
          high.real() + (low.real() + (high.real() * fine.real() - high.imag() * fine.imag())));
      to[1] = static_cast<Real>(
          high.imag() + (low.imag() + (high.real() * fine.imag() + high.imag() * fine.real())));
    }
  }

  struct Coarse {
    std::complex<double> high;
    std::complex<double> low;
  };

  std::int64_t n_;
  int shift_;
  std::vector<Coarse> coarse_;
  std::vector<std::complex<double>> fine_;  // Less 1.
};

// Interleaved, as value(0), value(1) and so on.
template <class Value>
Constants tabulated(Scalar precision, std::int64_t count, const Value& value) {
  Constants table(precision, count);
  for (std::int64_t index = 0; index < count; ++index) table.set(index, value(index));
  return table;
}

}  // namespace ringlet::cpu::direct
