// Rader's and Bluestein's methods within a tile. math/prime_tables.hpp has the formulas.
#include <cstring>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "cpu/dft.hpp"
#include "math/prime_tables.hpp"

namespace ringlet::cpu {
namespace {

Constants rounded(const math::Table& table, Scalar precision, bool conjugate = false) {
  Constants constants(precision, std::ssize(table));
  for (std::int64_t i = 0; i < std::ssize(table); ++i) {
    constants.set(i, conjugate ? std::conj(table[i]) : table[i]);
  }
  return constants;
}

bool suits_rader(std::int64_t length) {
  return largest_prime_factor(length) == length && rough_part(length - 1) == 1;
}

class Rader final : public RoughDft {
 public:
  Rader(const Kernels& kernels, std::int64_t prime)
      : kernels_(kernels),
        dft_(kernels, prime - 1),
        order_(math::rader_order(prime)),
        spectrum_(rounded(math::rader_spectrum(prime, kernels.precision), kernels.precision)) {}

  void run(const std::byte* in, std::byte* out, std::int64_t stride,
           std::byte* work) const override {
    const std::int64_t row = kernels_.row_bytes;
    const std::int64_t length = std::ssize(order_);
    std::byte* bins = work + length * row;
    for (std::int64_t q = 0; q < length; ++q)
      std::memcpy(work + q * row, in + order_[q] * row, row);
    dft_.run(work, bins, nullptr);
    std::memcpy(out, in, row);
    kernels_.add(bins, out);
    kernels_.multiply({.in = bins, .out = bins, .rows = length, .scalars = spectrum_.at(0)});
    // What is added to input 0 of a DFT is added to all its bins.
    kernels_.add(in, bins);
    dft_.run(bins, work, nullptr);
    for (std::int64_t q = 0; q < length; ++q) {
      std::memcpy(out + order_[q] * stride * row, work + q * row, row);
    }
  }

  [[nodiscard]] std::string name() const override { return concat("Rader(", dft_.name(), ")"); }

 private:
  const Kernels& kernels_;
  Dft dft_;
  std::vector<std::int64_t> order_;
  Constants spectrum_;
};

class Bluestein final : public RoughDft {
 public:
  Bluestein(const Kernels& kernels, std::int64_t length, const math::Table& chirp)
      : kernels_(kernels),
        length_(length),
        padded_(convolution_length(length)),
        dft_(kernels, padded_),
        chirp_(rounded(chirp, kernels.precision)),
        conjugate_chirp_(rounded(chirp, kernels.precision, true)),
        spectrum_(rounded(math::bluestein_spectrum(length, padded_, kernels.precision),
                          kernels.precision)) {}

  void run(const std::byte* in, std::byte* out, std::int64_t stride,
           std::byte* work) const override {
    const std::int64_t row = kernels_.row_bytes;
    std::byte* bins = work + padded_ * row;
    kernels_.multiply({.in = in, .out = work, .rows = length_, .scalars = chirp_.at(0)});
    std::memset(work + length_ * row, 0, (padded_ - length_) * row);
    dft_.run(work, bins, nullptr);
    kernels_.multiply(
        {.in = bins, .out = bins, .rows = padded_, .scalars = spectrum_.at(0), .conjugate = true});
    dft_.run(bins, work, nullptr);
    kernels_.multiply({.in = work,
                       .out = out,
                       .rows = length_,
                       .scalars = conjugate_chirp_.at(0),
                       .conjugate = true,
                       .out_stride = stride});
  }

  [[nodiscard]] std::string name() const override { return concat("Bluestein(", dft_.name(), ")"); }

 private:
  const Kernels& kernels_;
  std::int64_t length_;
  std::int64_t padded_;
  Dft dft_;
  Constants chirp_;
  Constants conjugate_chirp_;
  Constants spectrum_;
};

}  // namespace

std::int64_t convolution_length(std::int64_t rough_length) {
  if (suits_rader(rough_length)) return rough_length - 1;
  std::int64_t best = next_smooth(2 * rough_length - 2, 2);
  for (const int largest_prime : {3, 5, 7}) {
    const std::int64_t padded = next_smooth(2 * rough_length - 2, largest_prime);
    if (Dft::cost(padded) < Dft::cost(best)) best = padded;
  }
  return best;
}

std::unique_ptr<RoughDft> make_rough_dft(const Kernels& kernels, std::int64_t length) {
  if (suits_rader(length)) return std::make_unique<Rader>(kernels, length);
  return std::make_unique<Bluestein>(kernels, length, math::bluestein_chirp(length));
}

}  // namespace ringlet::cpu
