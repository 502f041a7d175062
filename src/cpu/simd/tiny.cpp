// Highway compiles this file once for each instruction set.
#include "cpu/simd/tiny.hpp"

#include "cpu/simd/recipes.hpp"
#include "cpu/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/tiny.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/simd/interleaved-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ringlet::cpu::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

LineCodelet tiny_kernel_for(Scalar /*precision*/, std::int64_t /*length*/, bool /*real*/) {
  return {};
}

#else

namespace {

// Beyond so many points, a loop and two tests add little to the arithmetic.
constexpr int longest_unscaled = 8;

// `Points` complex numbers, or twice as many reals. A line is read whole before any is written.
template <class T, int Points, bool Real>
struct Tiny {
  using On = Interleaved<T, 1>;
  using Vector = typename On::Vector;

  // Backward, the inputs after the first are taken in reverse.
  template <int... Index>
  static HWY_INLINE void transform(Vector* line, bool backward, double scale,
                                   std::integer_sequence<int, Index...>) {
    Vector values[Points + sizeof...(Index)];
    if (backward) {
#pragma GCC unroll 20
      for (int i = 0; i < Points; ++i) values[i] = line[(Points - i) % Points];
    } else {
#pragma GCC unroll 20
      for (int i = 0; i < Points; ++i) values[i] = line[i];
    }
    (On::template step<Points, Index>(values, line), ...);
    if (scale == 1) return;
#pragma GCC unroll 20
    for (int i = 0; i < Points; ++i) line[i] = hn::Mul(line[i], On::all(scale));
  }

  template <int Count>
  static HWY_INLINE void load(const std::byte* from, Vector* line) {
#pragma GCC unroll 20
    for (int i = 0; i < Count; ++i) line[i] = On::load(from + i * On::entry_bytes);
  }

  template <int Count>
  static HWY_INLINE void store(const Vector* line, std::byte* to) {
#pragma GCC unroll 20
    for (int i = 0; i < Count; ++i) On::store(line[i], to + i * On::entry_bytes);
  }

  // What `Mirror` does, from this bin up to the middle.
  template <bool Backward, int Bin = 1>
  static HWY_INLINE void mirror(Vector* line) {
    if constexpr (2 * Bin == Points) {
      line[Bin] = hn::Mul(line[Bin], hn::Mul(On::signs(), On::all(Backward ? -2 : -1)));
    } else if constexpr (2 * Bin < Points) {
      constexpr Root root = unit_root(Bin, std::int64_t{2} * Points);
      constexpr double weight = Backward ? 1 : 0.5;
      constexpr auto cosine = static_cast<double>(weight * root.imag);
      constexpr auto sine = static_cast<double>((Backward ? 1 : -weight) * root.real);
      const Vector other = hn::Xor(line[Points - Bin], On::conjugator());
      const Vector sum = hn::Add(line[Bin], other);
      const Vector turned = On::times(hn::Sub(line[Bin], other), On::all(cosine),
                                      hn::Mul(On::signs(), On::all(sine)));
      line[Bin] = hn::MulAdd(On::all(weight), sum, turned);
      line[Points - Bin] = hn::Xor(hn::MulSub(On::all(weight), sum, turned), On::conjugator());
      mirror<Backward, Bin + 1>(line);
    }
  }

  static HWY_INLINE void from_real(const std::byte* in, std::byte* out, double scale) {
    Vector line[Points + 1];
    load<Points>(in, line);
    transform(line, false, scale, StepIndices<Points>());
    mirror<false>(line);
    const auto real_part = hn::FirstN(typename On::Tag(), 1);
    const Vector other = On::swapped(line[0]);
    line[Points] = hn::IfThenElseZero(real_part, hn::Sub(line[0], other));
    line[0] = hn::IfThenElseZero(real_part, hn::Add(line[0], other));
    store<Points + 1>(line, out);
  }

  static HWY_INLINE void to_real(const std::byte* in, std::byte* out, double scale) {
    Vector line[Points + 1];
    load<Points + 1>(in, line);
    line[0] = hn::NegMulAdd(On::signs(), hn::DupEven(line[Points]), hn::DupEven(line[0]));
    mirror<true>(line);
    transform(line, true, scale, StepIndices<Points>());
    store<Points>(line, out);
  }

  static HWY_INLINE void run(const std::byte* in, std::byte* out, bool backward, double scale) {
    if constexpr (Real) {
      backward ? to_real(in, out, scale) : from_real(in, out, scale);
    } else {
      Vector line[Points];
      load<Points>(in, line);
      transform(line, backward, scale, StepIndices<Points>());
      store<Points>(line, out);
    }
  }
};

// An odd number of reals. Entries j and Length − j make a pair, their sum and their difference, of
// which a bin's real part takes the first times a cosine, and its imaginary part the second times a
// sine. The way back has the same sums.
template <class T, int Length>
struct TinyOdd {
  using On = Interleaved<T, 1>;
  using Vector = typename On::Vector;
  static constexpr int half = Length / 2;
  static constexpr auto roots = [] {
    std::array<T, std::size_t{2} * Length> parts{};
    for (int k = 0; k < Length; ++k) {
      parts[2 * k] = static_cast<T>(unit_root(k, Length).real);
      parts[2 * k + 1] = static_cast<T>(unit_root(k, Length).imag);
    }
    return parts;
  }();

  static HWY_INLINE Vector sum(Vector first, const Vector* pairs, int k, double scale) {
#pragma GCC unroll 12
    for (int j = 1; j <= half; ++j) {
      first =
          hn::MulAdd(pairs[j], hn::LoadU(typename On::Tag(), &roots[j * k % Length * 2]), first);
    }
    return hn::Mul(first, On::all(scale));
  }

  static HWY_INLINE void run(const std::byte* in, std::byte* out, bool backward, double scale) {
    const typename On::Tag tag;
    const T* from = On::numbers(in);
    T* to = reinterpret_cast<T*>(out);
    const auto real_part = hn::FirstN(tag, 1);
    const Vector first = hn::IfThenElseZero(real_part, hn::Set(tag, from[0]));
    Vector pairs[half + 1];
    if (backward) {
#pragma GCC unroll 12
      for (int k = 1; k <= half; ++k) pairs[k] = hn::Mul(hn::LoadU(tag, from + 2 * k), On::all(2));
      to[0] = hn::GetLane(sum(first, pairs, 0, scale));
#pragma GCC unroll 12
      for (int j = 1; j <= half; ++j) {
        const Vector both = sum(first, pairs, j, scale);
        to[j] = hn::GetLane(hn::Add(both, On::swapped(both)));
        to[Length - j] = hn::GetLane(hn::Sub(both, On::swapped(both)));
      }
      return;
    }
#pragma GCC unroll 12
    for (int j = 1; j <= half; ++j) {
      pairs[j] = hn::NegMulAdd(On::signs(), hn::Set(tag, from[Length - j]), hn::Set(tag, from[j]));
    }
    hn::StoreU(hn::IfThenElseZero(real_part, sum(first, pairs, 0, scale)), tag, to);
#pragma GCC unroll 12
    for (int k = 1; k <= half; ++k) hn::StoreU(sum(first, pairs, k, scale), tag, to + 2 * k);
  }
};

template <class T>
struct TwoReals {
  static HWY_INLINE void run(const std::byte* in, std::byte* out, bool backward, double scale) {
    const T first = reinterpret_cast<const T*>(in)[0];
    const T second = reinterpret_cast<const T*>(in)[backward ? 2 : 1];
    T* to = reinterpret_cast<T*>(out);
    to[0] = (first + second) * static_cast<T>(scale);
    to[backward ? 1 : 2] = (first - second) * static_cast<T>(scale);
    if (!backward) to[1] = to[3] = 0;
  }
};

template <class Line>
void run_lines(const std::byte* in, std::byte* out, const Repeats& given, bool backward,
               double scale) {
  // The stores could otherwise be thought to change it.
  const Repeats lines = given;
  for (std::int64_t left = lines.count;; in += lines.in_stride, out += lines.out_stride) {
    Line::run(in, out, backward, scale);
    if (--left <= 0) return;
  }
}

template <class Line, bool Backward>
struct Unscaled final : Shortcut {
  void run(const std::byte* in, std::byte* out) const override { Line::run(in, out, Backward, 1); }
};

template <class Line, int Points>
LineCodelet codelet_of() {
  if constexpr (Points > longest_unscaled) {
    return {run_lines<Line>};
  } else {
    static const Unscaled<Line, false> forward;
    static const Unscaled<Line, true> backward;
    return {run_lines<Line>, {&forward, &backward}};
  }
}

template <class T, int Length>
LineCodelet codelet_for(bool real) {
  if (!real) return codelet_of<Tiny<T, Length, false>, Length>();
  if constexpr (Length == 2) {
    return codelet_of<TwoReals<T>, Length>();
  } else if constexpr (Length % 2 == 1) {
    return codelet_of<TinyOdd<T, Length>, Length>();
  } else {
    return codelet_of<Tiny<T, Length / 2, true>, Length / 2>();
  }
}

template <class T, int Length = 2>
LineCodelet kernel_of(std::int64_t length, bool real) {
  if (length == Length) return codelet_for<T, Length>(real);
  if constexpr (Length < 16) return kernel_of<T, Length + 1>(length, real);
  // Two sweeps serve the other lengths as well.
  if (length == 20) return codelet_for<T, 20>(real);
  return length == 25 && real ? codelet_of<TinyOdd<T, 25>, 25>() : LineCodelet{};
}

}  // namespace

LineCodelet tiny_kernel_for(Scalar precision, std::int64_t length, bool real) {
  return precision == Scalar::f64 ? kernel_of<double>(length, real)
                                  : kernel_of<float>(length, real);
}

#endif

}  // namespace ringlet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ringlet::cpu {

HWY_EXPORT(tiny_kernel_for);

LineCodelet tiny_complex_kernel(Scalar precision, std::int64_t length) {
  return HWY_DYNAMIC_DISPATCH(tiny_kernel_for)(precision, length, false);
}

LineCodelet tiny_real_kernel(Scalar precision, std::int64_t length) {
  return HWY_DYNAMIC_DISPATCH(tiny_kernel_for)(precision, length, true);
}

}  // namespace ringlet::cpu
#endif
