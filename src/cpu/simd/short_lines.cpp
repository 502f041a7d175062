// Highway compiles this file once for each instruction set.
#include "cpu/simd/short_lines.hpp"

#include "cpu/simd/fetching.hpp"
#include "cpu/simd/recipes.hpp"
#include "cpu/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/short_lines.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/simd/interleaved-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ringlet::cpu::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

Across short_kernel_for(const VectorKernels& /*kernels*/, std::int64_t /*length*/,
                        bool /*backward*/) {
  return nullptr;
}

#else

namespace {

// Beyond so many, sweeps through a tile are as fast, and far less code.
constexpr int most_vectors = 32;

// The line is a matrix: DFTs down its columns, twiddles and a transposition, then DFTs down the
// columns of the result. It is read whole before any is written.
template <class T, int Width, int Rows, int Columns>
struct ShortLine {
  using On = Interleaved<T, Width>;
  using Vector = typename On::Vector;
  static constexpr int length = Rows * Columns;
  static constexpr std::int64_t line_bytes = length * On::entry_bytes;

  // Of each entry, as c, c and as −s, s.
  struct Twiddles {
    alignas(64) std::array<T, std::size_t{2} * length> cosines;
    alignas(64) std::array<T, std::size_t{2} * length> sines;
  };
  static constexpr Twiddles twiddles = [] {
    Twiddles table{};
    for (std::size_t entry = 0; entry < length; ++entry) {
      const Root root =
          unit_root(static_cast<std::int64_t>(entry / Columns * (entry % Columns)), length);
      table.cosines[2 * entry] = table.cosines[2 * entry + 1] = static_cast<T>(root.real);
      table.sines[2 * entry] = static_cast<T>(-root.imag);
      table.sines[2 * entry + 1] = static_cast<T>(root.imag);
    }
    return table;
  }();

  // Backward, the inputs after the first are taken in reverse.
  template <int Radix, bool Backward, int... Index>
  static HWY_INLINE void butterfly(Vector* column, std::integer_sequence<int, Index...>) {
    Vector values[Radix + sizeof...(Index)];
#pragma GCC unroll 16
    for (int i = 0; i < Radix; ++i) values[i] = column[Backward ? (Radix - i) % Radix : i];
    (On::template step<Radix, Index>(values, column), ...);
  }

  template <bool Backward>
  static HWY_INLINE Vector twiddled(Vector value, std::size_t entry) {
    const Vector cosines = hn::Load(typename On::Tag(), &twiddles.cosines[2 * entry]);
    const Vector turned =
        hn::Mul(On::swapped(value), hn::Load(typename On::Tag(), &twiddles.sines[2 * entry]));
    return Backward ? hn::MulSub(value, cosines, turned) : hn::MulAdd(value, cosines, turned);
  }

  template <bool Backward>
  static HWY_INLINE void run(const std::byte* in, std::byte* out, double scale) {
    Vector transposed[Rows / Width][Columns];
#pragma GCC unroll 8
    for (int first = 0; first < Columns; first += Width) {
      Vector column[Rows];
#pragma GCC unroll 16
      for (int row = 0; row < Rows; ++row) {
        column[row] = On::load(in + (row * Columns + first) * On::entry_bytes);
      }
      butterfly<Rows, Backward>(column, StepIndices<Rows>());
#pragma GCC unroll 16
      for (int row = 1; row < Rows; ++row) {
        column[row] = twiddled<Backward>(column[row], row * Columns + first);
      }
#pragma GCC unroll 8
      for (int row = 0; row < Rows; row += Width) {
        On::transpose(column + row);
#pragma GCC unroll 8
        for (int i = 0; i < Width; ++i) transposed[row / Width][first + i] = column[row + i];
      }
    }
#pragma GCC unroll 8
    for (int first = 0; first < Rows; first += Width) {
      Vector* column = transposed[first / Width];
      butterfly<Columns, Backward>(column, StepIndices<Columns>());
      if (scale != 1) {
#pragma GCC unroll 16
        for (int bin = 0; bin < Columns; ++bin) column[bin] = hn::Mul(column[bin], On::all(scale));
      }
#pragma GCC unroll 16
      for (int bin = 0; bin < Columns; ++bin) {
        On::store(column[bin], out + (bin * Rows + first) * On::entry_bytes);
      }
    }
  }

  template <bool Backward>
  static void run_lines(const std::byte* in, std::byte* out, const Repeats& given,
                        bool /*backward*/, double scale) {
    constexpr std::int64_t lead = (1024 + line_bytes - 1) / line_bytes;
    // The stores could otherwise be thought to change it.
    const Repeats lines = given;
    for (std::int64_t left = lines.count;; in += lines.in_stride, out += lines.out_stride) {
      if (HWY_UNLIKELY(lines.ahead != nullptr) && lines.ahead->rows >= lead) {
        fetch_nearest(in + lead * lines.in_stride, cache_line, line_bytes / cache_line);
        fetch_nearest(out + lead * lines.out_stride, cache_line, line_bytes / cache_line);
      }
      run<Backward>(in, out, scale);
      if (--left <= 0) return;
    }
  }
};

// The arguments are pairs of rows and columns.
template <class T, int Rows, int Columns, int... Others>
Across kernel_among(std::int64_t length, bool backward) {
  constexpr int width = HWY_MAX_BYTES / (2 * sizeof(T));
  if constexpr (width > 1 && Rows % width == 0 && Columns % width == 0 &&
                Rows * Columns <= most_vectors * width) {
    using Line = ShortLine<T, width, Rows, Columns>;
    if (length == Line::length)
      return backward ? Line::template run_lines<true> : Line::template run_lines<false>;
  }
  if constexpr (sizeof...(Others) > 0) return kernel_among<T, Others...>(length, backward);
  return nullptr;
}

template <class T>
Across kernel_of(std::int64_t length, bool backward) {
  return kernel_among<T, 4, 4, 4, 6, 4, 8, 4, 12, 8, 8, 8, 12, 8, 16, 16, 16>(length, backward);
}

}  // namespace

Across short_kernel_for(const VectorKernels& kernels, std::int64_t length, bool backward) {
  if (kernels.vector_bytes() != HWY_MAX_BYTES) return nullptr;
  return kernels.precision == Scalar::f64 ? kernel_of<double>(length, backward)
                                          : kernel_of<float>(length, backward);
}

#endif

}  // namespace ringlet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ringlet::cpu {

HWY_EXPORT(short_kernel_for);

Across short_line_kernel(const VectorKernels& kernels, std::int64_t length, bool backward) {
#if HWY_TARGETS & HWY_AVX2
  // Vectors of this size may stand beside wider ones.
  if (kernels.vector_bytes() == 32) return N_AVX2::short_kernel_for(kernels, length, backward);
#endif
  return HWY_DYNAMIC_DISPATCH(short_kernel_for)(kernels, length, backward);
}

}  // namespace ringlet::cpu
#endif
