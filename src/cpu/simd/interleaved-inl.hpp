// Vectors of interleaved complex numbers, and the loops over runs of them. Included once for each
// instruction set.
#if defined(RINGLET_CPU_INTERLEAVED_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef RINGLET_CPU_INTERLEAVED_INL_HPP
#undef RINGLET_CPU_INTERLEAVED_INL_HPP
#else
#define RINGLET_CPU_INTERLEAVED_INL_HPP
#endif

#include <hwy/highway.h>

#include <cstring>

#include "cpu/simd/interleaved.hpp"
#include "cpu/simd/recipes.hpp"

#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128

HWY_BEFORE_NAMESPACE();
namespace ringlet::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Hides a value's origin. The compiler would otherwise keep every multiple of a stride, in memory.
template <class Value>
HWY_INLINE Value opaque(Value value) {
#ifdef __GNUC__
  asm("" : "+r"(value));
#endif
  return value;
}

template <class T, int Width>
struct Interleaved {
  using Tag = hn::CappedTag<T, std::size_t{2} * Width>;
  using Doubles = hn::Repartition<double, Tag>;
  using Vector = hn::Vec<Tag>;
  static constexpr bool single = sizeof(T) == 4;
  static constexpr std::int64_t entry_bytes = 2 * sizeof(T);
  static constexpr std::int64_t vector_bytes = Width * entry_bytes;

  static HWY_INLINE const T* numbers(const std::byte* bytes) {
    return reinterpret_cast<const T*>(bytes);
  }
  static HWY_INLINE Vector load(const std::byte* from) { return hn::LoadU(Tag(), numbers(from)); }
  static HWY_INLINE void store(Vector value, std::byte* to) {
    hn::StoreU(value, Tag(), reinterpret_cast<T*>(to));
  }
  static HWY_INLINE Vector all(double number) { return hn::Set(Tag(), static_cast<T>(number)); }
  // One complex number in every place.
  static HWY_INLINE Vector repeated(const std::byte* from) {
    if constexpr (single) {
      double both = 0;
      std::memcpy(&both, from, sizeof both);
      return hn::BitCast(Tag(), hn::Set(Doubles(), both));
    } else {
      return hn::LoadDup128(Tag(), numbers(from));
    }
  }
  // −1 for each real part, and 1 for each imaginary one.
  static HWY_INLINE Vector signs() {
    alignas(64) static constexpr T pattern[16]{-1, 1, -1, 1, -1, 1, -1, 1,
                                               -1, 1, -1, 1, -1, 1, -1, 1};
    return hn::Load(Tag(), pattern);
  }
  // An exclusive or with this conjugates, if `wanted`.
  static HWY_INLINE Vector conjugator(bool wanted = true) {
    return hn::AndNot(signs(), all(wanted ? -0.0 : 0.0));
  }
  static HWY_INLINE Vector swapped(Vector value) { return hn::Reverse2(Tag(), value); }
  static HWY_INLINE Vector reversed(Vector value) {
    if constexpr (Width == 1) {
      return value;
    } else if constexpr (single) {
      return hn::BitCast(Tag(), hn::Reverse(Doubles(), hn::BitCast(Doubles(), value)));
    } else {
      return hn::ReverseBlocks(Tag(), value);
    }
  }

  // A step of a butterfly. Opposite factors share a constant.
  template <bool Imaginary, int Unit, bool Negative>
  static HWY_INLINE Vector combine(Vector left, Vector right, double factor) {
    if constexpr (Unit != 0 && !Imaginary) {
      return Negative ? hn::Sub(left, right) : hn::Add(left, right);
    } else {
      Vector size = all(Negative ? -factor : factor);
      if constexpr (Imaginary) {
        size = hn::Mul(signs(), size);
        right = swapped(right);
      }
      return Negative ? hn::NegMulAdd(size, right, left) : hn::MulAdd(size, right, left);
    }
  }

  // One step of a butterfly whose inputs are the first of `values`, and whose bins stay in
  // registers.
  template <int Radix, int Index>
  static HWY_INLINE void step(Vector* values, Vector* bins) {
    constexpr CodeletStep now = recipe<Radix>[Index];
    values[Radix + Index] = combine<now.imaginary, now.unit, (now.factor < 0)>(
        values[now.left], values[now.right], now.factor);
    if constexpr (now.bin >= 0) bins[now.bin] = values[Radix + Index];
  }

  // By c + i·s, given as c, c and −s, s.
  static HWY_INLINE Vector times(Vector value, Vector cosines, Vector sines) {
    return hn::MulAdd(value, cosines, hn::Mul(swapped(value), sines));
  }

  // By a vector in memory. On x86 loads can duplicate, and one instruction can add and subtract.
  static HWY_INLINE Vector times(Vector value, const std::byte* factors) {
    const Vector other = swapped(value);
    const Vector first = load(factors);
#if HWY_TARGET == HWY_AVX3
    if constexpr (single) {
      const Vector sines{_mm512_maskz_movehdup_ps(0xffff, load(opaque(factors)).raw)};
      return {_mm512_fmaddsub_ps(value.raw, _mm512_maskz_moveldup_ps(0xffff, first.raw),
                                 hn::Mul(other, sines).raw)};
    } else {
      return {_mm512_fmaddsub_pd(value.raw,
                                 _mm512_maskz_movedup_pd(0xff, load(opaque(factors)).raw),
                                 hn::Mul(other, hn::DupOdd(first)).raw)};
    }
#elif HWY_TARGET == HWY_AVX2
    if constexpr (single) {
      const Vector sines{_mm256_movehdup_ps(load(opaque(factors)).raw)};
      return {
          _mm256_fmaddsub_ps(value.raw, _mm256_moveldup_ps(first.raw), hn::Mul(other, sines).raw)};
    } else {
      return {_mm256_fmaddsub_pd(value.raw, _mm256_movedup_pd(load(opaque(factors)).raw),
                                 hn::Mul(other, hn::DupOdd(first)).raw)};
    }
#else
    return hn::MulAdd(value, hn::DupEven(first),
                      hn::Mul(other, hn::Mul(hn::DupOdd(first), signs())));
#endif
  }

  // Of two vectors cut into blocks of `Bytes`: the even blocks of both, and the odd ones.
  template <int Bytes>
  static HWY_INLINE void unzip(Vector& low, Vector& high) {
    const auto a = hn::BitCast(Doubles(), low);
    const auto b = hn::BitCast(Doubles(), high);
    if constexpr (Bytes == 8) {
      low = hn::BitCast(Tag(), hn::InterleaveLower(Doubles(), a, b));
      high = hn::BitCast(Tag(), hn::InterleaveUpper(Doubles(), a, b));
    } else {
#if HWY_TARGET == HWY_AVX3
      using Raw = hn::Vec<Doubles>;
      low = hn::BitCast(Tag(), Raw{_mm512_maskz_shuffle_f64x2(0xff, a.raw, b.raw, 0x88)});
      high = hn::BitCast(Tag(), Raw{_mm512_maskz_shuffle_f64x2(0xff, a.raw, b.raw, 0xdd)});
#else
      low = hn::BitCast(Tag(), hn::ConcatLowerLower(Doubles(), b, a));
      high = hn::BitCast(Tag(), hn::ConcatUpperUpper(Doubles(), b, a));
#endif
    }
  }

  // Of Width × Width complex numbers.
  template <int Distance = 1>
  static HWY_INLINE void transpose(Vector* square) {
    if constexpr (Distance < Width) {
#pragma GCC unroll 8
      for (int pair = 0; pair < Width / 2; ++pair) {
        const int i = pair + pair / Distance * Distance;
        unzip<(single && Distance == 1 ? 8 : 16)>(square[i], square[i + Distance]);
      }
      transpose<2 * Distance>(square);
    }
  }

  static void multiply(const Products& products) {
    const std::byte* in = products.in;
    const std::byte* factors = products.factors;
    std::byte* out = products.out;
    const Vector before = conjugator(products.conjugate_input);
    const Vector after = conjugator(products.conjugate_result);
    const std::int64_t last = (products.count - Width) * entry_bytes;
    const Vector final = hn::Xor(times(hn::Xor(load(in + last), before), factors + last), after);
    for (std::int64_t at = 0; at < last; at += vector_bytes) {
      store(hn::Xor(times(hn::Xor(load(in + at), before), factors + at), after), out + at);
    }
    store(final, out + last);
  }

  static void twist(const Twist& given) {
    const Twist job = given;
    const std::int64_t in_step = job.columns * entry_bytes;
    const std::int64_t out_step = job.rows * entry_bytes;
    for (std::int64_t next_column = 0; next_column < job.columns; next_column += Width) {
      const std::int64_t column = HWY_MIN(next_column, job.columns - Width);
      for (std::int64_t next_row = 0; next_row < job.rows; next_row += Width) {
        const std::int64_t row = HWY_MIN(next_row, job.rows - Width);
        const std::byte* in = job.in + row * in_step + column * entry_bytes;
        Vector square[Width];
#pragma GCC unroll 8
        for (int i = 0; i < Width; ++i, in = opaque(in + in_step)) square[i] = load(in);
        transpose(square);
        const Vector common = load(job.row_factors + row * entry_bytes);
        const Vector cosines = hn::DupEven(common);
        const Vector sines = hn::Mul(hn::DupOdd(common), signs());
        std::int64_t at = column * out_step + row * entry_bytes;
#pragma GCC unroll 8
        for (int i = 0; i < Width; ++i, at = opaque(at + out_step)) {
          store(times(times(square[i], job.factors + at), cosines, sines), job.out + at);
        }
      }
    }
  }

  struct Mirrored {
    Vector low;
    Vector high;
  };

  template <bool Common>
  static HWY_INLINE Mirrored mirrored(const Mirror& job, std::int64_t at, Vector weight,
                                      Vector common) {
    const Vector a = load(job.low + at);
    const Vector b =
        hn::Xor(reversed(load(job.high - at - (Width - 1) * entry_bytes)), conjugator());
    Vector turned = times(hn::Sub(a, b), job.twiddles + at);
    if constexpr (Common) {
      turned = times(turned, hn::DupEven(common), hn::Mul(hn::DupOdd(common), signs()));
    }
    const Vector sum = hn::Add(a, b);
    return {hn::MulAdd(weight, sum, turned),
            reversed(hn::Xor(hn::MulSub(weight, sum, turned), conjugator()))};
  }

  static HWY_INLINE void store(const Mirror& job, std::int64_t at, const Mirrored& values) {
    store(values.low, job.low_out + at);
    if (job.high_out != nullptr) store(values.high, job.high_out - at - (Width - 1) * entry_bytes);
  }

  template <bool Common>
  static HWY_INLINE void mirror_all(Mirror job, Vector common) {
    const Vector weight = all(job.weight);
    const std::int64_t last = (job.count - Width) * entry_bytes;
    const Mirrored final = mirrored<Common>(job, last, weight, common);
    for (std::int64_t at = 0; at < last; at += vector_bytes) {
      store(job, at, mirrored<Common>(job, at, weight, common));
    }
    store(job, last, final);
  }

  static void mirror(const Mirror& job) {
    if (job.common_twiddle == nullptr) return mirror_all<false>(job, all(0));
    mirror_all<true>(job, repeated(job.common_twiddle));
  }

  static Runs runs() { return {multiply, twist, mirror}; }
};

}  // namespace ringlet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
#endif
