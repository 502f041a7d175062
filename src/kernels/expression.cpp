#include "kernels/expression.hpp"

#include <limits>

#include "core/error.hpp"
#include "math/elementary.hpp"

namespace ringlet::kernels {
namespace {

using ir::Type;
using ir::Value;
using Op = Expression::Op;

// The IR shows the bits of floats only, so doubles pass through them.
template <class Number>
struct Machine {
  using Real = Number;
  using Value = ir::Value;
  static constexpr int fraction_bits = 23;
  static constexpr double exponent_bias = 127;

  static Value power_of_two(Value twos) {
    const Value biased = convert(convert(twos, Type::f32) + exponent_bias, Type::u32);
    return convert(bitcast(biased << fraction_bits, Type::f32), twos.type());
  }
  static Value exponent_of(Value x) {
    const Value biased = bitcast(convert(x, Type::f32), Type::u32) >> fraction_bits;
    return convert(convert(biased, Type::f32) - exponent_bias, x.type());
  }
  static Value is_nan(Value x) {
    return (bitcast(convert(x, Type::f32), Type::u32) & 0x7fffffff) > 0x7f800000;
  }
  static Value rough_reciprocal_root(Value x) {
    return convert(rsqrt(convert(x, Type::f32)), x.type());
  }
};

template <class Real>
Value elementary(Op op, Value x) {
  using Functions = math::Elementary<Machine<Real>>;
  if (op == Op::exponential) return Functions::exponential(x);
  if (op == Op::logarithm) return Functions::logarithm(x);
  if (op == Op::sine) return Functions::cosine_and_sine(x).imag;
  if (op == Op::cosine) return Functions::cosine_and_sine(x).real;
  if (x.type() == Type::f64) return Functions::square_root(x);
  // Vulkan leaves the root of a negative number undefined.
  return select(x < 0.0, x.like(std::numeric_limits<double>::quiet_NaN()), sqrt(x));
}

Value apply(Op op, Value a, Value b, Value c) {
  const auto number = [&](Value holds) { return select(holds, a.like(1), a.like(0)); };
  switch (op) {
    case Op::add:
      return a + b;
    case Op::subtract:
      return a - b;
    case Op::multiply:
      return a * b;
    case Op::divide:
      return a / b;
    case Op::negate:
      return -a;
    case Op::absolute:
      return abs(a);
    case Op::minimum:
      return min(a, b);
    case Op::maximum:
      return max(a, b);
    case Op::floor:
      return floor(a);
    case Op::less:
      return number(a < b);
    case Op::less_equal:
      return number(a <= b);
    case Op::equal:
      return number(equal(a, b));
    case Op::select:
      return select(equal(a, a.like(0)), c, b);
    default:
      return a.type() == Type::f64 ? elementary<double>(op, a) : elementary<float>(op, a);
  }
}

}  // namespace

Complex evaluate(const Expression& expression, const Complex& value, const Values& taps) {
  std::vector<Value> results;
  results.reserve(expression.nodes.size());
  for (const Expression::Node& node : expression.nodes) {
    const auto operand = [&](int place) {
      return node.operands[place] < 0 ? Value() : results.at(node.operands[place]);
    };
    if (node.op == Op::constant) {
      results.push_back(value.real.like(node.constant));
    } else if (node.op == Op::value || node.op == Op::tap) {
      const Complex& source = node.op == Op::value ? value : taps.at(node.tap);
      results.push_back(node.imaginary ? source.imag : source.real);
    } else {
      results.push_back(apply(node.op, operand(0), operand(1), operand(2)));
    }
  }
  ensure(expression.real >= 0, "an expression to have a result");
  return {results.at(expression.real),
          expression.imag < 0 ? value.real.like(0) : results.at(expression.imag)};
}

}  // namespace ringlet::kernels
