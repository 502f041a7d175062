// Rader's and Bluestein's methods along a line. math/prime_tables.hpp has the formulas. Their
// spectra come from the line's own inner DFT, so planning takes little longer than running.
#include <algorithm>
#include <cstring>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "cpu/direct/line.hpp"
#include "cpu/thread_pool.hpp"

namespace ringlet::cpu::direct {
namespace {

constexpr std::int64_t block_entries = 8192;

// Calls `visit(first, count)` on blocks that are no shorter than `block_entries`, or on all.
template <class Visit>
void for_each_block(std::int64_t entries, ThreadPool* pool, const Visit& visit) {
  const std::int64_t blocks = entries / block_entries;
  if (blocks < 2 || pool == nullptr) return visit(0, entries);
  parallel_for(pool, blocks, block_entries, [&](std::int64_t begin, std::int64_t end, int) {
    visit(begin * block_entries,
          (end == blocks ? entries : end * block_entries) - begin * block_entries);
  });
}

// A forward DFT between two halves of the room, which are one if it can work in place.
template <class Real>
class Convolution {
 public:
  using Complex = std::complex<Real>;

  Convolution(const VectorWidths& widths, std::int64_t length, std::int64_t shortest_run)
      : kernels_(kernels_for(widths, shortest_run)),
        length_(length),
        dft_(make_complex_line(widths, {length})),
        half_bytes_(round_up(length * kernels_.entry_bytes(), 64)),
        in_place_(choose_method(widths, length).form == Method::Form::whole) {}

  [[nodiscard]] std::int64_t room_bytes() const {
    return in_place_ ? half_bytes_ : 2 * half_bytes_;
  }
  [[nodiscard]] std::string name() const { return dft_->name(); }
  [[nodiscard]] Complex* signal(const Workspace& space) const {
    return reinterpret_cast<Complex*>(space.room);
  }
  [[nodiscard]] Complex* bins(const Workspace& space) const {
    return reinterpret_cast<Complex*>(space.room + (in_place_ ? 0 : half_bytes_));
  }

  void transform(const Complex* in, Complex* out, ThreadPool* pool) const {
    dft_->run(reinterpret_cast<const std::byte*>(in), reinterpret_cast<std::byte*>(out), {},
              {nullptr, pool});
  }

  struct Conjugates {
    bool input = false;
    bool result = false;
  };
  void multiply(const Complex* in, const std::vector<Complex>& factors, Complex* out,
                Conjugates conjugates, ThreadPool* pool) const {
    for_each_block(std::ssize(factors), pool, [&](std::int64_t first, std::int64_t count) {
      kernels_.multiply({reinterpret_cast<const std::byte*>(in + first),
                         reinterpret_cast<const std::byte*>(&factors[first]),
                         reinterpret_cast<std::byte*>(out + first), count, conjugates.input,
                         conjugates.result});
    });
  }

  [[nodiscard]] std::vector<Complex> spectrum_of(const std::vector<Complex>& filter) const {
    std::vector<Complex> spectrum(length_);
    transform(filter.data(), spectrum.data(), nullptr);
    return spectrum;
  }

 private:
  const VectorKernels& kernels_;
  std::int64_t length_;
  std::unique_ptr<Line> dft_;
  std::int64_t half_bytes_;
  bool in_place_;
};

template <class Real>
class Rader final : public Line {
 public:
  using Complex = std::complex<Real>;

  Rader(const VectorWidths& widths, const LineSpec& spec)
      : prime_(spec.length),
        scale_(static_cast<Real>(spec.sense.scale)),
        convolution_(widths, prime_ - 1, prime_ - 1),
        sources_(prime_ - 1),
        places_(prime_ - 1) {
    const std::int64_t length = prime_ - 1;
    const std::int64_t root = primitive_root(prime_);
    const Twiddles twiddle(prime_,
                           {spec.sense.backward, spec.sense.scale / static_cast<double>(length)});
    std::vector<Complex> filter(length);
    // Half way round, the powers repeat with the other sign.
    for (std::int64_t q = 0, power = 1; 2 * q < length; ++q, power = power * root % prime_) {
      const std::int64_t opposite = q + length / 2;
      sources_[q] = static_cast<std::int32_t>(power);
      sources_[opposite] = static_cast<std::int32_t>(prime_ - power);
      places_[power - 1] = static_cast<std::int32_t>(q);
      places_[prime_ - power - 1] = static_cast<std::int32_t>(opposite);
      const Complex value(twiddle(power));
      filter[q == 0 ? 0 : length - q] = value;
      filter[length - opposite] = std::conj(value);
    }
    spectrum_ = convolution_.spectrum_of(filter);
    // The roots but 1 add up to exactly −1, which matters to a signal with a large mean.
    spectrum_[0] = static_cast<Real>(-spec.sense.scale / static_cast<double>(length));
  }

  void run(const std::byte* in, std::byte* out, const Repeats& lines,
           const Workspace& space) const override {
    Complex* signal = convolution_.signal(space);
    Complex* bins = convolution_.bins(space);
    for_each_line(in, out, lines, [&](const std::byte* from, std::byte* to) {
      const auto* input = reinterpret_cast<const Complex*>(from);
      auto* output = reinterpret_cast<Complex*>(to);
      const Complex first = *input * scale_;
      gather(input, sources_, signal, space.pool);
      convolution_.transform(signal, bins, space.pool);
      *output = first + *bins * scale_;
      convolution_.multiply(bins, spectrum_, bins, {}, space.pool);
      *bins += first;  // And so to all the results.
      convolution_.transform(bins, signal, space.pool);
      gather(signal, places_, output + 1, space.pool);
    });
  }

  [[nodiscard]] std::int64_t room_bytes() const override { return convolution_.room_bytes(); }
  [[nodiscard]] std::string name() const override {
    return concat("Rader(", convolution_.name(), ")");
  }

 private:
  static void gather(const Complex* in, const std::vector<std::int32_t>& order, Complex* out,
                     ThreadPool* pool) {
    for_each_block(std::ssize(order), pool,
                   [=, from = order.data()](std::int64_t first, std::int64_t count) {
#pragma GCC unroll 4
                     for (std::int64_t i = first; i < first + count; ++i) {
                       std::memcpy(static_cast<void*>(out + i), in + from[i], sizeof(Complex));
                     }
                   });
  }

  std::int64_t prime_;
  Real scale_;
  Convolution<Real> convolution_;
  std::vector<std::int32_t> sources_;  // Of the convolution's inputs.
  std::vector<std::int32_t> places_;   // Of bins 1 and up, among its results.
  std::vector<Complex> spectrum_;
};

template <class Real>
class Bluestein final : public Line {
 public:
  using Complex = std::complex<Real>;

  Bluestein(const VectorWidths& widths, const LineSpec& spec, std::int64_t padded)
      : convolution_(widths, padded, spec.length), chirp_(spec.length) {
    const std::int64_t n = spec.length;
    const Twiddles twiddle(2 * n, {spec.sense.backward});
    // The square is kept modulo 2n as it grows, so it is exact at any length.
    for (std::int64_t j = 0, square = 0; 2 * j <= n; ++j) {
      chirp_[j] = Complex(twiddle(square));
      if (j > 0) chirp_[n - j] = n % 2 == 0 ? chirp_[j] : -chirp_[j];
      square += 2 * j + 1;
      if (square >= 2 * n) square -= 2 * n;
    }
    const double scale = spec.sense.scale / static_cast<double>(padded);
    std::vector<Complex> filter(padded);
    for (std::int64_t j = 0; j < n; ++j) {
      filter[j] = filter[j > 0 ? padded - j : 0] =
          Complex(std::conj(std::complex<double>(chirp_[j])) * scale);
    }
    spectrum_ = convolution_.spectrum_of(filter);
    // The spectrum is even, so each bin is known twice, and the mean has less error.
    for (std::int64_t k = 1; 2 * k < padded; ++k) {
      spectrum_[k] = spectrum_[padded - k] = (spectrum_[k] + spectrum_[padded - k]) * Real{0.5};
    }
  }

  void run(const std::byte* in, std::byte* out, const Repeats& lines,
           const Workspace& space) const override {
    Complex* signal = convolution_.signal(space);
    Complex* bins = convolution_.bins(space);
    for_each_line(in, out, lines, [&](const std::byte* from, std::byte* to) {
      convolution_.multiply(reinterpret_cast<const Complex*>(from), chirp_, signal, {}, space.pool);
      std::memset(static_cast<void*>(signal + chirp_.size()), 0,
                  (spectrum_.size() - chirp_.size()) * sizeof(Complex));
      convolution_.transform(signal, bins, space.pool);
      convolution_.multiply(bins, spectrum_, bins, {.result = true}, space.pool);
      convolution_.transform(bins, signal, space.pool);
      convolution_.multiply(signal, chirp_, reinterpret_cast<Complex*>(to), {.input = true},
                            space.pool);
    });
  }

  [[nodiscard]] std::int64_t room_bytes() const override { return convolution_.room_bytes(); }
  [[nodiscard]] std::string name() const override {
    return concat("Bluestein(", convolution_.name(), ")");
  }

 private:
  Convolution<Real> convolution_;
  std::vector<Complex> chirp_;
  std::vector<Complex> spectrum_;
};

template <class Real>
std::unique_ptr<Line> make_line(const VectorWidths& widths, const LineSpec& spec,
                                const Method& method) {
  if (method.form == Method::Form::rader) return std::make_unique<Rader<Real>>(widths, spec);
  return std::make_unique<Bluestein<Real>>(widths, spec, method.part);
}

}  // namespace

std::unique_ptr<Line> make_convolved_line(const VectorWidths& widths, const LineSpec& spec,
                                          const Method& method) {
  return widths.front()->precision == Scalar::f64 ? make_line<double>(widths, spec, method)
                                                  : make_line<float>(widths, spec, method);
}

}  // namespace ringlet::cpu::direct
