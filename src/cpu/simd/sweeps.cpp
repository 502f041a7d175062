// Butterflies on interleaved numbers. Highway compiles this file once for each instruction set.
#include <type_traits>

#include "cpu/simd/fetching.hpp"
#include "cpu/simd/interleaved.hpp"
#include "cpu/simd/recipes.hpp"
#include "cpu/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/sweeps.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/simd/interleaved-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ringlet::cpu::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

VectorWidths widths_for(Scalar /*precision*/) { return {}; }

#else

namespace {

enum class Role : std::uint8_t { leaf, stage, opening, across };

template <class T, int Width>
struct Codelets {
  using On = Interleaved<T, Width>;
  using Vector = typename On::Vector;
  static constexpr std::int64_t scalar_bytes = sizeof(T);
  static constexpr int registers = HWY_ARCH_X86 && On::vector_bytes < 64 ? 16 : 32;

  // Evenly spaced rows, reached from every fourth, as a processor's addressing modes allow.
  template <class Byte>
  struct Rows {
    Byte* first;
    std::int64_t step;
    std::int64_t triple;

    [[nodiscard]] HWY_INLINE Byte* at(int row) const {
      Byte* base = first;
      if (row >= 4) base = opaque(Rows{first, step, triple}.group(row / 4));
      return base + (row % 4 == 3 ? triple : row % 4 * step);
    }
    [[nodiscard]] HWY_INLINE Byte* group(int index) const {
      Byte* base = first;
#pragma GCC unroll 8
      for (int i = 0; i < index / 2; ++i) base = opaque(base + 8 * step);
      return base + index % 2 * 4 * step;
    }
  };

  // One butterfly's memory.
  struct Ends {
    const std::byte* first_input;
    Rows<const std::byte> inputs;
    Rows<std::byte> outputs;
    const std::byte* twiddles;
    Vector scale;

    [[nodiscard]] HWY_INLINE Vector input(int index) const {
      return On::load(index == 0 ? first_input : inputs.at(index));
    }
  };

  template <Role Part>
  static HWY_INLINE Vector twiddled(Vector value, int bin, const Ends& ends) {
    if constexpr (Part == Role::leaf) return value;
    if (bin == 0) return hn::Mul(value, ends.scale);
    if constexpr (Part == Role::opening) {
      return On::times(value, ends.twiddles + (bin - 1) * On::vector_bytes);
    }
    const std::byte* twiddle = ends.twiddles + (bin - 1) * 2 * On::entry_bytes;
    return On::times(value, hn::Set(typename On::Tag(), *On::numbers(twiddle)),
                     On::repeated(twiddle + On::entry_bytes));
  }

  // Every bin depends on every input, so working in place is safe.
  template <int Radix, Role Part, int Index>
  static HWY_INLINE void step(Vector* values, Vector* bins, const Ends& ends) {
    constexpr CodeletStep now = recipe<Radix>[Index];
    constexpr int left = now.left;
    constexpr int right = now.right;
    constexpr int bin = now.bin;
    if constexpr (now.loads_left && Part != Role::across) values[left] = ends.input(left);
    if constexpr (now.loads_right && Part != Role::across) values[right] = ends.input(right);
    values[Radix + Index] = On::template combine<now.imaginary, now.unit, (now.factor < 0)>(
        values[left], values[right], now.factor);
    if constexpr (bin >= 0 && (Part == Role::opening || Part == Role::across)) {
      bins[bin] = values[Radix + Index];
    } else if constexpr (bin >= 0) {
      On::store(twiddled<Part>(values[Radix + Index], bin, ends), ends.outputs.at(bin));
    }
  }

  template <int Radix>
  static HWY_INLINE void store_transposed(const Vector* bins, const Ends& ends) {
    constexpr int squares = (Radix + Width - 1) / Width;
#pragma GCC unroll 16
    for (int index = 0; index < squares; ++index) {
      const int first = HWY_MIN(index * Width, Radix - Width);
      Vector square[Width];
#pragma GCC unroll 8
      for (int i = 0; i < Width; ++i) {
        square[i] = twiddled<Role::opening>(bins[first + i], first + i, ends);
      }
      On::transpose(square);
#pragma GCC unroll 8
      for (int i = 0; i < Width; ++i) {
        On::store(square[i], ends.outputs.first + (i * squares + index) * On::vector_bytes);
      }
    }
  }

  template <int Radix, Role Part, int... Index>
  static HWY_INLINE void unrolled(const Ends& ends, std::integer_sequence<int, Index...>) {
    [[maybe_unused]] Vector values[Radix + sizeof...(Index)];
    [[maybe_unused]] Vector bins[Radix];
    (step<Radix, Part, Index>(values, bins, ends), ...);
    if constexpr (Radix == 1) On::store(ends.input(0), ends.outputs.first);
    if constexpr (Part == Role::opening) store_transposed<Radix>(bins, ends);
  }

  // Bins k and radix − k of an odd radix share their cosine and sine sums.
  template <Role Part>
  static HWY_INLINE void looped(const Ends& ends, int radix, const T* root) {
    Vector even[largest_looped_radix / 2];
    Vector odd[largest_looped_radix / 2];
    const Vector first = On::load(ends.first_input);
    const auto& [out, out_step, unused] = ends.outputs;
    Vector total = first;
    for (int j = 1; 2 * j < radix; ++j) {
      const Vector low = On::load(ends.inputs.first + j * ends.inputs.step);
      const Vector high = On::load(ends.inputs.first + (radix - j) * ends.inputs.step);
      even[j - 1] = hn::Add(low, high);
      odd[j - 1] = hn::Mul(On::swapped(hn::Sub(low, high)), On::signs());
      total = hn::Add(total, even[j - 1]);
    }
    On::store(twiddled<Part>(total, 0, ends), out);
    for (int k = 1; 2 * k < radix; ++k) {
      Vector cosines = first;
      Vector sines = On::all(0);
      for (int j = 1; 2 * j < radix; ++j, root += 2) {
        cosines = hn::MulAdd(hn::Set(typename On::Tag(), root[0]), even[j - 1], cosines);
        sines = hn::MulAdd(hn::Set(typename On::Tag(), root[1]), odd[j - 1], sines);
      }
      On::store(twiddled<Part>(hn::Add(cosines, sines), k, ends), out + k * out_step);
      On::store(twiddled<Part>(hn::Sub(cosines, sines), radix - k, ends),
                out + (radix - k) * out_step);
    }
  }

  // A radix of 0 is a looped one.
  template <int Radix, Role Part>
  static void sweep(const Butterflies& all, const std::byte* in, std::byte* out,
                    const Repeats& repeats) {
    const std::int64_t in_step = all.in_step;
    const std::int64_t out_step = all.out_step;
    const std::int64_t in_triple = opaque(3 * in_step);
    const std::int64_t out_triple = opaque(3 * out_step);
    const Vector scale = On::all(all.scale);
    std::uintptr_t fetches = reinterpret_cast<std::uintptr_t>(repeats.ahead) | all.late_sides;
    for (std::int64_t left = repeats.count;; in += repeats.in_stride, out += repeats.out_stride) {
      const Site* site = all.sites;
      do {
        if (HWY_UNLIKELY(fetches != 0)) {
          if (repeats.ahead != nullptr && repeats.ahead->rows > 0) {
            fetch_some(*repeats.ahead);
          } else {
            fetches = all.late_sides;
          }
          fetch_late<Radix, On::vector_bytes, scalar_bytes>(all, site, in, out);
        }
        const std::byte* first = in + site->in * scalar_bytes;
        const Ends ends{
            first,
            {opaque(first + all.in_wrap), in_step, in_triple},
            {opaque(out + site->out * scalar_bytes), out_step, out_triple},
            Part == Role::leaf ? nullptr : opaque(all.twiddles + site->twiddles * scalar_bytes),
            scale};
        if constexpr (Radix == 0) {
          looped<Part>(ends, all.radix, On::numbers(all.roots));
        } else {
          unrolled<Radix, Part>(ends, StepIndices<Radix>());
        }
      } while (++site != all.sites_end);
      if (--left == 0) return;
    }
  }

  template <int Radix>
  static HWY_INLINE void multiply_all(Vector* values, Vector factor) {
#pragma GCC unroll 32
    for (int i = 0; i < Radix; ++i) values[i] = hn::Mul(values[i], factor);
  }

  // Between lines in memory and one vector for each of their entries.
  template <int Radix, class Byte>
  static HWY_INLINE void move_across(const Rows<Byte>& lines, Vector* entries) {
    constexpr bool loads = std::is_const_v<Byte>;
#pragma GCC unroll 16
    for (int next = 0; next < Radix; next += Width) {
      const int first = HWY_MIN(next, Radix - Width);
      Vector square[Width];
#pragma GCC unroll 8
      for (int i = 0; i < Width; ++i) {
        square[i] = loads ? On::load(lines.at(i) + first * On::entry_bytes) : entries[first + i];
      }
      On::transpose(square);
#pragma GCC unroll 8
      for (int i = 0; i < Width; ++i) {
        if constexpr (loads) {
          entries[first + i] = square[i];
        } else {
          On::store(square[i], lines.at(i) + first * On::entry_bytes);
        }
      }
    }
  }

  // Each line that is left over fills a vector by itself, and so gets the bits that it would among
  // others. Backward, both sides are conjugated.
  template <int Radix, int... Index>
  static HWY_INLINE void across_all(const std::byte* in, std::byte* out, Repeats lines,
                                    bool backward, double scale,
                                    std::integer_sequence<int, Index...>) {
    const Vector conjugator = hn::Neg(On::signs());
    const Vector factor = backward ? hn::Mul(conjugator, On::all(scale)) : On::all(scale);
    const bool scales = backward || scale != 1;
    while (lines.count > 0) {
      const std::int64_t taken = lines.count >= Width ? Width : 1;
      const std::int64_t in_step = taken > 1 ? lines.in_stride : 0;
      const std::int64_t out_step = taken > 1 ? lines.out_stride : 0;
      if (HWY_UNLIKELY(lines.ahead != nullptr) && lines.ahead->rows >= 2 * Width) {
        constexpr int count = (Radix * On::vector_bytes + cache_line - 1) / cache_line;
        fetch_nearest(in + 2 * Width * in_step, cache_line, count);
        fetch_nearest(out + 2 * Width * out_step, cache_line, count);
      }
      Vector values[Radix + sizeof...(Index)];
      Vector bins[Radix];
      move_across<Radix>(Rows<const std::byte>{in, in_step, 3 * in_step}, values);
      if (HWY_UNLIKELY(backward)) multiply_all<Radix>(values, conjugator);
      (step<Radix, Role::across, Index>(values, bins, Ends{}), ...);
      if (HWY_UNLIKELY(scales)) multiply_all<Radix>(bins, factor);
      move_across<Radix>(Rows<std::byte>{out, out_step, 3 * out_step}, bins);
      in += taken * lines.in_stride;
      out += taken * lines.out_stride;
      lines.count -= taken;
    }
  }

  template <int Radix>
  static void across(const std::byte* in, std::byte* out, const Repeats& lines, bool backward,
                     double scale) {
    across_all<Radix>(in, out, lines, backward, scale, StepIndices<Radix>());
  }

  template <int Radix>
  static Sweeps sweeps() {
    Sweeps made{sweep<Radix, Role::leaf>};
    for (const CodeletStep& now : recipe<Radix>) made.operations += now.imaginary ? 3 : 2;
    made.operations /= 2;
    if constexpr (Radix > 1) made.stage = sweep<Radix, Role::stage>;
    // A narrower vector serves better than one that is mostly overlap.
    if constexpr (Width > 1 && Radix >= Width && (Width < 8 || (Radix + 7) % 8 >= 3)) {
      made.opening = sweep<Radix, Role::opening>;
      made.across = across<Radix>;
    }
    return made;
  }

  template <int... Radix>
  static void add(VectorKernels& kernels) {
    ((kernels.sweeps[Radix] = sweeps<Radix>()), ...);
  }

  static const VectorKernels* kernels() {
    static const VectorKernels table = [] {
      VectorKernels made{On::runs(), On::single ? Scalar::f32 : Scalar::f64, Width, registers};
      add<1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16>(made);
      if constexpr (On::vector_bytes == 64) add<20, 25, 32>(made);
      if constexpr (On::vector_bytes == 32) {
        made.sweeps[20].across = across<20>;
        made.sweeps[25].across = across<25>;
      }
      for (const int prime : {17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61}) {
        made.sweeps[prime] = {sweep<0, Role::leaf>, sweep<0, Role::stage>, nullptr,
                              prime * (prime + 4)};
      }
      return made;
    }();
    return &table;
  }
};

}  // namespace

VectorWidths widths_for(Scalar precision) {
  constexpr int doubles = HWY_MAX_BYTES / 16;
  if (precision == Scalar::f64) return {Codelets<double, doubles>::kernels()};
  if constexpr (doubles > 1) return {Codelets<float, 2 * doubles>::kernels()};
  return {Codelets<float, 2 * doubles>::kernels(), Codelets < float,
          doubles == 1 ? 1 : 2 * doubles > ::kernels()};
}

#endif

}  // namespace ringlet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ringlet::cpu {

HWY_EXPORT(widths_for);

VectorWidths vector_widths(Scalar precision) {
  VectorWidths widths = HWY_DYNAMIC_DISPATCH(widths_for)(precision);
  using Source = VectorWidths (*)(Scalar);
  const std::array<Source, 2> narrower{HWY_CHOOSE_AVX2(widths_for), HWY_CHOOSE_SSE4(widths_for)};
  // A processor with the wider of these instruction sets has the narrower too.
  std::int64_t bytes = 32;
  for (const Source source : narrower) {
    if (source != nullptr && !widths.empty() && widths.back()->vector_bytes() > bytes) {
      for (const VectorKernels* kernels : source(precision)) widths.push_back(kernels);
    }
    bytes /= 2;
  }
  return widths;
}

}  // namespace ringlet::cpu
#endif
