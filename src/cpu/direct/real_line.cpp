// A real line of even length. Its neighbours make complex numbers, whose DFT of half the length is
// untangled by mirroring bins k and half − k. The way back tangles first.
#include <algorithm>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "cpu/direct/codelet_line.hpp"
#include "cpu/direct/split_line.hpp"
#include "cpu/simd/fetching.hpp"
#include "cpu/simd/tiny.hpp"
#include "cpu/thread_pool.hpp"

namespace ringlet::cpu::direct {
namespace {

// Lines of this many bytes together stay in the nearest cache between the DFT and the mirror.
constexpr std::int64_t group_bytes = 4096;
constexpr std::int64_t most_tabulated = 8192;

// The twiddle of bin k is `fine[k % period]`, times `coarse[k / period]` if there is more than one.
struct MirrorTwiddles {
  MirrorTwiddles(Scalar precision, const LineSpec& spec, std::int64_t first, std::int64_t period,
                 std::int64_t fine_count, std::int64_t coarse_count) {
    const Twiddles twiddle(spec.length, {spec.sense.backward});
    const double turn = spec.sense.backward ? 1 : -0.5;
    fine = tabulated(precision, fine_count, [&](std::int64_t k) {
      const std::complex<double> root = twiddle(first + k);
      return std::complex(-turn * root.imag(), turn * root.real());
    });
    if (coarse_count == 1) return;
    coarse =
        tabulated(precision, coarse_count, [&](std::int64_t k) { return twiddle(k * period); });
  }

  Constants fine;
  Constants coarse;
};

// Bins 0 and `half` are real, and mirror each other.
template <class Real>
void tangle_ends(const std::byte* in, std::int64_t half, std::byte* out) {
  const Real first = reinterpret_cast<const Real*>(in)[0];
  const Real last = reinterpret_cast<const Real*>(in)[2 * half];
  *reinterpret_cast<std::complex<Real>*>(out) = {first + last, first - last};
}

template <class Real>
void untangle_ends(std::byte* line, std::int64_t half) {
  auto* bins = reinterpret_cast<std::complex<Real>*>(line);
  const std::complex<Real> both = bins[0];
  bins[0] = both.real() + both.imag();
  bins[half] = both.real() - both.imag();
}

template <class Real>
class RealLine final : public Line {
 public:
  RealLine(const VectorWidths& widths, const LineSpec& spec)
      : kernels_(kernels_for(widths, spec.length / 4)),
        half_(spec.length / 2),
        backward_(spec.sense.backward),
        dft_(make_complex_line(widths,
                               {half_, spec.sense, spec.in_place || backward_, spec.batched})),
        group_(std::max<std::int64_t>(group_bytes / (half_ * entry), 1)),
        blocks_(std::max<std::int64_t>(half_ / 2 / most_tabulated, 1)),
        twiddles_(kernels_.precision, spec, 1, most_tabulated, block_pairs(blocks_ - 1), blocks_) {}

  void run(const std::byte* in, std::byte* out, const Repeats& lines,
           const Workspace& space) const override {
    for (std::int64_t left = lines.count; left > 0; left -= group_) {
      const Repeats some{std::min(left, group_), lines.in_stride, lines.out_stride, lines.ahead};
      if (!backward_) dft_->run(in, out, some, space);
      for_each_line(in, out, some, [&](const std::byte* from, std::byte* to) {
        backward_ ? tangle_ends<Real>(from, half_, to) : untangle_ends<Real>(to, half_);
        mirror(backward_ ? from : to, to, space.pool);
      });
      if (backward_)
        dft_->run(out, out, {some.count, some.out_stride, some.out_stride, some.ahead}, space);
      in += group_ * lines.in_stride;
      out += group_ * lines.out_stride;
    }
  }

  [[nodiscard]] std::int64_t room_bytes() const override { return dft_->room_bytes(); }
  [[nodiscard]] std::string name() const override {
    return backward_ ? concat("tangle, ", dft_->name()) : concat(dft_->name(), ", untangle");
  }

 private:
  static constexpr std::int64_t entry = 2 * sizeof(Real);

  [[nodiscard]] std::int64_t block_pairs(std::int64_t block) const {
    return block + 1 < blocks_ ? most_tabulated : half_ / 2 - block * most_tabulated;
  }

  void mirror(const std::byte* in, std::byte* out, ThreadPool* pool) const {
    const auto mirror_block = [&](std::int64_t block) {
      const std::int64_t low = (1 + block * most_tabulated) * entry;
      const std::int64_t high = half_ * entry - low;
      kernels_.mirror({in + low, in + high, out + low, out + high, block_pairs(block),
                       twiddles_.fine.at(0), block > 0 ? twiddles_.coarse.at(block) : nullptr,
                       backward_ ? 1 : 0.5});
    };
    if (blocks_ == 1) return mirror_block(0);
    parallel_for(pool, blocks_, 2 * most_tabulated, [&](std::int64_t begin, std::int64_t end, int) {
      for (std::int64_t block = begin; block < end; ++block) mirror_block(block);
    });
  }

  const VectorKernels& kernels_;
  std::int64_t half_;
  bool backward_;
  std::unique_ptr<Line> dft_;
  std::int64_t group_;
  std::int64_t blocks_;
  MirrorTwiddles twiddles_;
};

// A split line cannot work in place without room, so its first pass tangles what it loads.
template <class Real>
class SplitRealOutput final : public Line {
 public:
  SplitRealOutput(const VectorWidths& widths, const LineSpec& spec, std::int64_t first)
      : half_(spec.length / 2),
        second_(half_ / first),
        kernels_(kernels_for(widths, std::min(first, second_))),
        dft_(widths, {half_, spec.sense, spec.in_place}, first, true),
        twiddles_(kernels_.precision, spec, 0, second_, second_, first) {}

  void run(const std::byte* in, std::byte* out, const Repeats& lines,
           const Workspace& space) const override {
    for_each_line(in, out, lines, [&](const std::byte* from, std::byte* to) {
      const auto tangle = [&](std::int64_t row, std::int64_t column, std::int64_t count,
                              std::byte* strip) {
        const std::int64_t bin = row * second_ + column;
        const std::int64_t later = bin + rows_ahead * second_;
        if (later < half_ && half_ * entry > most_cached_bytes) {
          const auto cache_lines = static_cast<int>(divide_up(count * entry, cache_line));
          fetch_nearest(from + later * entry, cache_line, cache_lines);
          fetch_nearest(from + (half_ - later) * entry, -cache_line, cache_lines);
        }
        kernels_.mirror({from + bin * entry, from + (half_ - bin) * entry, strip, nullptr, count,
                         twiddles_.fine.at(column), twiddles_.coarse.at(row)});
        if (bin == 0) tangle_ends<Real>(from, half_, strip);
      };
      dft_.run_from(std::cref(tangle), to, space);
    });
  }

  [[nodiscard]] std::int64_t room_bytes() const override { return dft_.room_bytes(); }
  [[nodiscard]] std::string name() const override { return concat("tangle, ", dft_.name()); }

 private:
  static constexpr std::int64_t entry = 2 * sizeof(Real);
  // Each row of a strip is too short for a processor to foresee the next.
  static constexpr std::int64_t rows_ahead = 4;

  std::int64_t half_;
  std::int64_t second_;
  const VectorKernels& kernels_;
  SplitLine dft_;
  MirrorTwiddles twiddles_;
};

template <class Real>
std::unique_ptr<Line> make_line(const VectorWidths& widths, const LineSpec& spec) {
  if (spec.sense.backward) {
    const Method method = choose_method(widths, spec.length / 2);
    if (method.form == Method::Form::split) {
      return std::make_unique<SplitRealOutput<Real>>(widths, spec, method.part);
    }
  }
  return std::make_unique<RealLine<Real>>(widths, spec);
}

}  // namespace

std::unique_ptr<Line> make_real_line(const VectorWidths& widths, const LineSpec& spec) {
  if (const LineCodelet codelet = tiny_real_kernel(widths.front()->precision, spec.length);
      codelet.lines) {
    return std::make_unique<CodeletLine>(codelet, 1, spec);
  }
  return widths.front()->precision == Scalar::f64 ? make_line<double>(widths, spec)
                                                  : make_line<float>(widths, spec);
}

}  // namespace ringlet::cpu::direct
