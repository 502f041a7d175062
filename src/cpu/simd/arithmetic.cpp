// Arithmetic on tiles. Highway compiles this file once for each instruction set.
#include <utility>

#include "cpu/simd/kernels.hpp"
#include "cpu/simd/recipes.hpp"
#include "cpu/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/arithmetic.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ringlet::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
struct On {
  using Tag = hn::ScalableTag<T>;
  using Vector = hn::Vec<Tag>;
  static constexpr std::int64_t lanes = hn::MaxLanes(Tag());
  static constexpr std::int64_t row = 2 * lanes;

  struct Complex {
    Vector real;
    Vector imag;
  };

  static HWY_INLINE const T* numbers(const std::byte* bytes) {
    return reinterpret_cast<const T*>(bytes);
  }
  static HWY_INLINE T* numbers(std::byte* bytes) { return reinterpret_cast<T*>(bytes); }
  static HWY_INLINE Complex load(const T* from) {
    return {hn::Load(Tag(), from), hn::Load(Tag(), from + lanes)};
  }
  static HWY_INLINE Complex broadcast(const T* pair) {
    return {hn::Set(Tag(), pair[0]), hn::Set(Tag(), pair[1])};
  }
  static HWY_INLINE void store(Complex value, T* to) {
    hn::Store(value.real, Tag(), to);
    hn::Store(value.imag, Tag(), to + lanes);
  }
  static HWY_INLINE Complex plus(Complex a, Complex b) {
    return {hn::Add(a.real, b.real), hn::Add(a.imag, b.imag)};
  }
  static HWY_INLINE Complex minus(Complex a, Complex b) {
    return {hn::Sub(a.real, b.real), hn::Sub(a.imag, b.imag)};
  }
  static HWY_INLINE Complex times(Complex a, Complex b) {
    return {hn::NegMulAdd(a.imag, b.imag, hn::Mul(a.real, b.real)),
            hn::MulAdd(a.real, b.imag, hn::Mul(a.imag, b.real))};
  }
  // sum + factor · term
  static HWY_INLINE Complex accumulate(Complex sum, Vector factor, Complex term) {
    return {hn::MulAdd(factor, term.real, sum.real), hn::MulAdd(factor, term.imag, sum.imag)};
  }

  // `Unit` is the factor if that is ±1, and otherwise 0.
  template <bool Imaginary, int Unit>
  static HWY_INLINE Complex combine(Complex a, Complex b, T factor) {
    if constexpr (Unit == 0 && Imaginary) {
      const Vector scale = hn::Set(Tag(), factor);
      return {hn::NegMulAdd(scale, b.imag, a.real), hn::MulAdd(scale, b.real, a.imag)};
    } else if constexpr (Unit == 0) {
      return accumulate(a, hn::Set(Tag(), factor), b);
    } else if constexpr (!Imaginary) {
      return Unit > 0 ? plus(a, b) : minus(a, b);
    } else if constexpr (Unit > 0) {
      return {hn::Sub(a.real, b.imag), hn::Add(a.imag, b.real)};
    } else {
      return {hn::Add(a.real, b.imag), hn::Sub(a.imag, b.real)};
    }
  }

  // Every bin depends on every input, so working in place is safe.
  template <int Radix, bool Twiddled, int Index>
  static HWY_INLINE void step(Complex* values, const T* in, std::int64_t in_step, T* out,
                              std::int64_t out_step, const T* twiddles) {
    constexpr CodeletStep now = recipe<Radix>[Index];
    constexpr int bin = now.bin;
    constexpr int left = now.left;
    constexpr int right = now.right;
    constexpr T factor = static_cast<T>(now.factor);
    if constexpr (now.loads_left) values[left] = load(in + left * in_step);
    if constexpr (now.loads_right) values[right] = load(in + right * in_step);
    values[Radix + Index] = combine<now.imaginary, now.unit>(values[left], values[right], factor);
    if constexpr (Twiddled && bin > 0) {
      const Complex twiddle = broadcast(twiddles + std::int64_t{2} * (bin - 1));
      store(times(values[Radix + Index], twiddle), out + bin * out_step);
    } else if constexpr (bin >= 0) {
      store(values[Radix + Index], out + bin * out_step);
    }
  }

  template <int Radix, bool Twiddled, int... Index>
  static HWY_INLINE void butterfly(const T* in, std::int64_t in_step, T* out, std::int64_t out_step,
                                   const T* twiddles, std::integer_sequence<int, Index...>) {
    Complex values[Radix + sizeof...(Index)];
    (step<Radix, Twiddled, Index>(values, in, in_step, out, out_step, twiddles), ...);
  }

  template <int Radix>
  static void stage(std::byte* rows, std::int64_t span, std::int64_t blocks,
                    const std::byte* twiddles) {
    const std::int64_t distance = span * row;
    for (T* at = numbers(rows); blocks > 0; --blocks, at += (Radix - 1) * distance) {
      const T* twiddle = numbers(twiddles);
      for (const T* end = at + distance; at != end; at += row) {
        butterfly<Radix, true>(at, distance, at, distance, twiddle, StepIndices<Radix>());
        twiddle += std::int64_t{2} * (Radix - 1);
      }
    }
  }

  template <int Radix>
  static void leaf(const std::byte* in, std::byte* out, const std::int64_t* places,
                   std::int64_t blocks, std::int64_t stride) {
    for (std::int64_t block = 0; block < blocks; ++block) {
      butterfly<Radix, false>(numbers(in) + block * Radix * row, row,
                              numbers(out) + places[block] * row, stride * row, nullptr,
                              StepIndices<Radix>());
    }
  }

  static HWY_INLINE void store_bin(Complex value, int bin, T* out, std::int64_t out_step,
                                   const T* twiddles) {
    if (twiddles != nullptr)
      value = times(value, broadcast(twiddles + std::int64_t{2} * (bin - 1)));
    store(value, out + bin * out_step);
  }

  // Bins k and radix − k share their cosine and sine sums.
  static void prime(const std::byte* in, std::byte* out, std::int64_t stride, int radix,
                    const std::byte* roots, const std::byte* twiddles) {
    const std::int64_t in_step = (in == out ? stride : 1) * row;
    Complex even[largest_summed_prime / 2];
    Complex odd[largest_summed_prime / 2];
    const Complex first = load(numbers(in));
    Complex total = first;
    for (int j = 1; 2 * j < radix; ++j) {
      const Complex low = load(numbers(in) + j * in_step);
      const Complex high = load(numbers(in) + (radix - j) * in_step);
      even[j - 1] = plus(low, high);
      odd[j - 1] = minus(low, high);
      total = plus(total, even[j - 1]);
    }
    store(total, numbers(out));
    const T* root = numbers(roots);
    for (int k = 1; 2 * k < radix; ++k) {
      Complex cosines = first;
      Complex sines{hn::Zero(Tag()), hn::Zero(Tag())};
      for (int j = 1; 2 * j < radix; ++j, root += 2) {
        cosines = accumulate(cosines, hn::Set(Tag(), root[0]), even[j - 1]);
        sines = accumulate(sines, hn::Set(Tag(), root[1]), odd[j - 1]);
      }
      store_bin(combine<true, 1>(cosines, sines, 1), k, numbers(out), stride * row,
                numbers(twiddles));
      store_bin(combine<true, -1>(cosines, sines, -1), radix - k, numbers(out), stride * row,
                numbers(twiddles));
    }
  }

  static void multiply(const Product& product) {
    const T* in = numbers(product.in);
    const T* scalars = numbers(product.scalars);
    const T* vectors = numbers(product.vectors);
    T* out = numbers(product.out);
    const std::int64_t out_step = product.out_stride * row;
    const Vector sign = hn::Set(Tag(), static_cast<T>(product.conjugate ? -0.0 : 0.0));
    for (std::int64_t r = 0, rows = product.rows; r < rows; ++r) {
      Complex value = load(in + r * row);
      if (scalars != nullptr) value = times(value, broadcast(scalars + 2 * r));
      if (vectors != nullptr) value = times(value, load(vectors + r * row));
      store({value.real, hn::Xor(value.imag, sign)}, out + r * out_step);
    }
  }

  // With a = row k and b = conj(row half − k), these become weight·(a + b) ± twiddle·(a − b), the
  // second conjugated.
  static void mirror(T* rows, std::int64_t half, const T* twiddles, T weight) {
    const Vector scale = hn::Set(Tag(), weight);
    for (std::int64_t k = 1; 2 * k <= half; ++k) {
      const Complex low = load(rows + k * row);
      const Complex high = load(rows + (half - k) * row);
      const Complex sum{hn::Add(low.real, high.real), hn::Sub(low.imag, high.imag)};
      const Complex turned = times({hn::Sub(low.real, high.real), hn::Add(low.imag, high.imag)},
                                   broadcast(twiddles + 2 * k));
      store(accumulate(turned, scale, sum), rows + k * row);
      store({hn::MulSub(scale, sum.real, turned.real), hn::NegMulAdd(scale, sum.imag, turned.imag)},
            rows + (half - k) * row);
    }
  }

  static void untangle(std::byte* rows, std::int64_t half, const std::byte* twiddles) {
    const Complex first = load(numbers(rows));
    store({hn::Add(first.real, first.imag), hn::Zero(Tag())}, numbers(rows));
    store({hn::Sub(first.real, first.imag), hn::Zero(Tag())}, numbers(rows) + half * row);
    mirror(numbers(rows), half, numbers(twiddles), 0.5);
  }

  static void tangle(std::byte* rows, std::int64_t half, const std::byte* twiddles) {
    const Vector first = hn::Load(Tag(), numbers(rows));
    const Vector last = hn::Load(Tag(), numbers(rows) + half * row);
    store({hn::Add(first, last), hn::Sub(first, last)}, numbers(rows));
    mirror(numbers(rows), half, numbers(twiddles), 1);
  }

  static void add(const std::byte* term, std::byte* sum) {
    store(plus(load(numbers(sum)), load(numbers(term))), numbers(sum));
  }

  template <int... Radix>
  static Arithmetic table(std::integer_sequence<int, Radix...>) {
    Arithmetic result{{}, prime, multiply, untangle, tangle, add};
    ((result.codelets[Radix] = {stage<Radix>, leaf<Radix>}), ...);
    return result;
  }
};

}  // namespace

Arithmetic arithmetic_for(Scalar precision) {
  const std::integer_sequence<int, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 16> radices;
  return precision == Scalar::f64 ? On<double>::table(radices) : On<float>::table(radices);
}

}  // namespace ringlet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ringlet::cpu {

HWY_EXPORT(arithmetic_for);

Arithmetic best_arithmetic(Scalar precision) {
  return HWY_DYNAMIC_DISPATCH(arithmetic_for)(precision);
}

}  // namespace ringlet::cpu
#endif
