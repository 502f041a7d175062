// The operations of a step's formula. Highway compiles this file once for each instruction set.
#include <cmath>

#include "cpu/simd/kernels.hpp"
#include "cpu/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/pointwise.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ringlet::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Op = Expression::Op;

template <class T>
struct Formulas {
  using Tag = hn::ScalableTag<T>;
  using Vector = hn::Vec<Tag>;
  static constexpr int lanes = static_cast<int>(hn::MaxLanes(Tag()));

  static HWY_INLINE T* numbers(Column column, std::int64_t row) {
    return reinterpret_cast<T*>(column.first + row * column.step);
  }

  template <Op Kind>
  static HWY_INLINE Vector result(Vector a, Vector b, Vector c) {
    const Vector one = hn::Set(Tag(), 1);
    if constexpr (Kind == Op::add) return hn::Add(a, b);
    if constexpr (Kind == Op::subtract) return hn::Sub(a, b);
    if constexpr (Kind == Op::multiply) return hn::Mul(a, b);
    if constexpr (Kind == Op::divide) return hn::Div(a, b);
    if constexpr (Kind == Op::negate) return hn::Neg(a);
    if constexpr (Kind == Op::absolute) return hn::Abs(a);
    if constexpr (Kind == Op::minimum) return hn::Min(a, b);
    if constexpr (Kind == Op::maximum) return hn::Max(a, b);
    if constexpr (Kind == Op::square_root) return hn::Sqrt(a);
    if constexpr (Kind == Op::less) return hn::IfThenElseZero(hn::Lt(a, b), one);
    if constexpr (Kind == Op::less_equal) return hn::IfThenElseZero(hn::Le(a, b), one);
    if constexpr (Kind == Op::equal) return hn::IfThenElseZero(hn::Eq(a, b), one);
    return hn::IfThenElse(hn::Eq(a, hn::Zero(Tag())), c, b);
  }

  template <Op Kind>
  static void by_vectors(Column out, const std::array<Column, 3>& operands, std::int64_t rows) {
    const auto [a, b, c] = operands;
    for (std::int64_t row = 0; row < rows; ++row) {
      hn::Store(result<Kind>(hn::Load(Tag(), numbers(a, row)), hn::Load(Tag(), numbers(b, row)),
                             hn::Load(Tag(), numbers(c, row))),
                Tag(), numbers(out, row));
    }
  }

  // Highway's own versions of these are right only within part of their domain.
  template <Op Kind>
  static void by_numbers(Column out, const std::array<Column, 3>& operands, std::int64_t rows) {
    for (std::int64_t row = 0; row < rows; ++row) {
      const T* from = numbers(operands[0], row);
      T* to = numbers(out, row);
      for (int lane = 0; lane < lanes; ++lane) {
        if constexpr (Kind == Op::floor) to[lane] = std::floor(from[lane]);
        if constexpr (Kind == Op::exponential) to[lane] = std::exp(from[lane]);
        if constexpr (Kind == Op::logarithm) to[lane] = std::log(from[lane]);
        if constexpr (Kind == Op::sine) to[lane] = std::sin(from[lane]);
        if constexpr (Kind == Op::cosine) to[lane] = std::cos(from[lane]);
      }
    }
  }

  static void count(Column out, const Ramp& ramp, std::int64_t rows) {
    const auto [first, per_row, per_lane] = ramp;
    for (std::int64_t row = 0; row < rows; ++row) {
      T* to = numbers(out, row);
      for (int lane = 0; lane < lanes; ++lane) {
        to[lane] = static_cast<T>(first + row * per_row + lane * per_lane);
      }
    }
  }

  template <Op... Kinds>
  static void add_by_vectors(Pointwise& table) {
    ((table.operations[static_cast<int>(Kinds)] = by_vectors<Kinds>), ...);
  }
  template <Op... Kinds>
  static void add_by_numbers(Pointwise& table) {
    ((table.operations[static_cast<int>(Kinds)] = by_numbers<Kinds>), ...);
  }

  static Pointwise table() {
    Pointwise table{{}, count};
    add_by_vectors<Op::add, Op::subtract, Op::multiply, Op::divide, Op::negate, Op::absolute,
                   Op::minimum, Op::maximum, Op::square_root, Op::less, Op::less_equal, Op::equal,
                   Op::select>(table);
    add_by_numbers<Op::floor, Op::exponential, Op::logarithm, Op::sine, Op::cosine>(table);
    return table;
  }
};

}  // namespace

Pointwise pointwise_for(Scalar precision) {
  return precision == Scalar::f64 ? Formulas<double>::table() : Formulas<float>::table();
}

}  // namespace ringlet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ringlet::cpu {

HWY_EXPORT(pointwise_for);

Pointwise best_pointwise(Scalar precision) {
  return HWY_DYNAMIC_DISPATCH(pointwise_for)(precision);
}

}  // namespace ringlet::cpu
#endif
