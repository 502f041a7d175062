#include "ir/folding.hpp"

#include <algorithm>
#include <bit>

namespace ringlet::ir {
namespace {

using Folded = std::optional<Value>;

const Instruction& definition(Value value) { return value.builder().instruction(value.id()); }
bool is_float(Type type) { return type == Type::f32 || type == Type::f64; }
bool is(Value value, double number) { return value.constant() == number; }

// The x of −x.
Folded negated(Value value) {
  const Instruction& source = definition(value);
  if (source.op != Op::negate) return std::nullopt;
  return Value(value.builder(), source.operands[0]);
}

// For the operations that mean the same on C++'s doubles and unsigned integers.
template <class Number, class Make>
Folded fold_numbers(Op op, Number a, Number b, Builder& builder, Make make) {
  const auto truth = [&](bool holds) { return builder.integer(Type::boolean, holds ? 1 : 0); };
  switch (op) {
    case Op::add:
      return make(a + b);
    case Op::subtract:
      return make(a - b);
    case Op::multiply:
      return make(a * b);
    case Op::divide:
      return b == 0 ? Folded() : make(a / b);
    case Op::minimum:
      return make(std::min(a, b));
    case Op::maximum:
      return make(std::max(a, b));
    case Op::equal:
      return truth(a == b);
    case Op::not_equal:
      return truth(a != b);
    case Op::less:
      return truth(a < b);
    case Op::less_equal:
      return truth(a <= b);
    default:
      return std::nullopt;
  }
}

Folded fold_constants(Op op, Value left, Value right) {
  Builder& builder = left.builder();
  if (is_float(left.type())) {
    return fold_numbers(op, *left.constant(), *right.constant(), builder,
                        [&](double number) { return left.like(number); });
  }
  const auto a = static_cast<std::uint64_t>(definition(left).immediate);
  const auto b = static_cast<std::uint64_t>(definition(right).immediate);
  const auto make = [&](std::uint64_t bits) {
    return builder.integer(left.type(), static_cast<std::int64_t>(bits));
  };
  switch (op) {
    case Op::remainder:
      return b == 0 ? Folded() : make(a % b);
    case Op::shift_left:
      return make(a << b);
    case Op::shift_right:
      return make(a >> b);
    case Op::bit_and:
      return make(a & b);
    case Op::bit_or:
      return make(a | b);
    case Op::bit_xor:
      return make(a ^ b);
    default:
      return fold_numbers(op, a, b, builder, make);
  }
}

Folded fold_sum(Value a, Value b) {
  if (is(a, 0)) return b;
  if (is(b, 0)) return a;
  if (const Folded plain = negated(b)) return a - *plain;
  if (const Folded plain = negated(a)) return b - *plain;
  return std::nullopt;
}

Folded fold_difference(Value a, Value b) {
  if (is(b, 0)) return a;
  if (is(a, 0) && is_float(b.type())) return -b;
  if (const Folded plain = negated(b)) return a + *plain;
  return std::nullopt;
}

Folded fold_product(Value a, Value b) {
  if (a.constant()) std::swap(a, b);
  if (is(b, 0)) return b;
  if (is(b, 1)) return a;
  if (is(b, -1)) return -a;
  return std::nullopt;
}

Folded fold_division(Op op, Value a, Value b) {
  if (is_float(a.type()) || !b.constant()) return std::nullopt;
  const auto divisor = static_cast<std::uint64_t>(definition(b).immediate);
  if (!std::has_single_bit(divisor)) return std::nullopt;
  return op == Op::divide ? a >> std::countr_zero(divisor) : a & (b - 1);
}

Folded fold_logic(Op op, Value a, Value b) {
  if (a.id() == b.id()) return a;
  if (a.constant()) std::swap(a, b);
  if (is(b, 0)) return op == Op::bit_and ? b : a;
  if (is(b, 1) && b.type() == Type::boolean) return op == Op::bit_and ? a : b;
  return std::nullopt;
}

Folded fold_binary(Op op, Value a, Value b) {
  if (a.constant() && b.constant()) return fold_constants(op, a, b);
  switch (op) {
    case Op::add:
      return fold_sum(a, b);
    case Op::subtract:
      return fold_difference(a, b);
    case Op::multiply:
      return fold_product(a, b);
    case Op::divide:
    case Op::remainder:
      return fold_division(op, a, b);
    case Op::shift_left:
    case Op::shift_right:
      return is(b, 0) ? a : Folded();
    case Op::bit_and:
    case Op::bit_or:
      return fold_logic(op, a, b);
    default:
      return std::nullopt;
  }
}

Folded fold_unary(Op op, Type type, Value a) {
  if (op == Op::convert && a.type() == type) return a;
  const std::optional<double> number = a.constant();
  if (!number) return op == Op::negate ? negated(a) : std::nullopt;
  if (op == Op::negate) return a.like(-*number);
  if (op == Op::bit_not) return a.builder().integer(type, ~definition(a).immediate);
  if (op == Op::count_ones) return a.like(std::popcount(static_cast<std::uint32_t>(*number)));
  if (op == Op::convert && a.type() != Type::u64) return a.builder().constant(type, *number);
  return std::nullopt;
}

Folded fold_ternary(Op op, Value a, Value b, Value c) {
  if (op == Op::select) {
    if (a.constant()) return is(a, 0) ? c : b;
    return b.id() == c.id() ? b : Folded();
  }
  if (is(c, 0) || (a.constant() && b.constant()) || fold_product(a, b)) return c + a * b;
  return std::nullopt;
}

}  // namespace

std::optional<Value> fold(Op op, Type type, std::span<const Value> operands) {
  switch (operands.size()) {
    case 1:
      return fold_unary(op, type, operands[0]);
    case 2:
      return fold_binary(op, operands[0], operands[1]);
    default:
      return fold_ternary(op, operands[0], operands[1], operands[2]);
  }
}

}  // namespace ringlet::ir
