#include "ringlet/step.hpp"

#include <algorithm>
#include <numbers>

#include "api/host_array.hpp"
#include "api/layout.hpp"
#include "api/step_node.hpp"

namespace ringlet {

using detail::ExprNode;

step::Expr ExprNode::wrap(ExprNode node) {
  constexpr int deepest = 1000;  // Lowering and freeing a formula both recurse.
  for (const step::Expr& operand : node.operands) {
    node.depth = std::max(node.depth, of(operand).depth + 1);
  }
  if (node.depth > deepest) {
    refuse("a step chains more than ", deepest, " operations. Put a table in step::array instead");
  }
  return step::Expr(std::make_shared<const ExprNode>(std::move(node)));
}

const ExprNode& ExprNode::of(const step::Expr& expr) {
  if (!expr.node_) refuse("a step uses an Expr that has been moved from");
  return *expr.node_;
}

namespace step {
namespace {

using Kind = ExprNode::Kind;
using Op = Expression::Op;

Expr apply(Op op, const char* name, std::vector<Expr> operands) {
  return ExprNode::wrap({.op = op, .name = name, .operands = std::move(operands)});
}

Expr apply(Kind kind, const Expr& operand) {
  return ExprNode::wrap({.kind = kind, .operands = {operand}});
}

}  // namespace

Expr::Expr(std::complex<double> number, bool complex)
    : Expr(ExprNode::wrap({.kind = Kind::number, .number = number, .complex = complex})) {}

Expr index(int axis) { return ExprNode::wrap({.kind = Kind::index, .axis = axis}); }

Expr array(const AnyView& values) {
  const DType dtype =
      detail::has_scalar(values.layout.dtype) ? values.layout.dtype : DType::float64;
  auto copy = std::make_shared<const std::vector<std::byte>>(
      detail::converted(values, dtype, "a step's array"));
  return ExprNode::wrap(
      {.kind = Kind::array, .array = {"", {dtype, values.layout.shape}, std::move(copy)}});
}

Expr array(std::string name, Layout layout) {
  if (name.empty()) detail::refuse("a step's array has an empty name. Give it one");
  detail::checked(layout, name);
  if (layout.split) detail::refuse(name, " is split, but a step reads interleaved arrays only");
  return ExprNode::wrap({.kind = Kind::array, .array = {std::move(name), std::move(layout)}});
}

Expr operator+(const Expr& a, const Expr& b) { return apply(Op::add, "+", {a, b}); }
Expr operator-(const Expr& a, const Expr& b) { return apply(Op::subtract, "-", {a, b}); }
Expr operator*(const Expr& a, const Expr& b) { return apply(Op::multiply, "*", {a, b}); }
Expr operator/(const Expr& a, const Expr& b) { return apply(Op::divide, "/", {a, b}); }
Expr operator-(const Expr& a) { return apply(Op::negate, "-", {a}); }

Expr real(const Expr& a) { return apply(Kind::real, a); }
Expr imag(const Expr& a) { return apply(Kind::imag, a); }
Expr conj(const Expr& a) { return apply(Kind::conj, a); }
Expr norm(const Expr& a) { return apply(Kind::norm, a); }
Expr abs(const Expr& a) { return apply(Op::absolute, "abs", {a}); }
Expr exp(const Expr& a) { return apply(Op::exponential, "exp", {a}); }

Expr sqrt(const Expr& a) { return apply(Op::square_root, "sqrt", {a}); }
Expr log(const Expr& a) { return apply(Op::logarithm, "log", {a}); }
Expr log10(const Expr& a) { return apply(Op::logarithm, "log10", {a}) * std::numbers::log10e; }
Expr sin(const Expr& a) { return apply(Op::sine, "sin", {a}); }
Expr cos(const Expr& a) { return apply(Op::cosine, "cos", {a}); }
Expr floor(const Expr& a) { return apply(Op::floor, "floor", {a}); }
Expr min(const Expr& a, const Expr& b) { return apply(Op::minimum, "min", {a, b}); }
Expr max(const Expr& a, const Expr& b) { return apply(Op::maximum, "max", {a, b}); }

Expr operator==(const Expr& a, const Expr& b) { return apply(Op::equal, "==", {a, b}); }
Expr operator!=(const Expr& a, const Expr& b) { return !(a == b); }
Expr operator<(const Expr& a, const Expr& b) { return apply(Op::less, "<", {a, b}); }
Expr operator<=(const Expr& a, const Expr& b) { return apply(Op::less_equal, "<=", {a, b}); }
Expr operator>(const Expr& a, const Expr& b) { return apply(Op::less, ">", {b, a}); }
Expr operator>=(const Expr& a, const Expr& b) { return apply(Op::less_equal, ">=", {b, a}); }
Expr operator!(const Expr& a) { return a == 0; }
Expr operator&&(const Expr& a, const Expr& b) { return where(!a, 0, b != 0); }
Expr operator||(const Expr& a, const Expr& b) { return where(!a, b != 0, 1); }

Expr where(const Expr& condition, const Expr& a, const Expr& b) {
  return apply(Op::select, "the condition of where", {condition, a, b});
}

}  // namespace step
}  // namespace ringlet
