// What a step's function records. Whether a value is real is known only once it is lowered.
#pragma once

#include <complex>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "core/expression.hpp"
#include "ringlet/step.hpp"

namespace ringlet::detail {

// An extra array of a step: one of the plan's arguments, or else values of its own in C order.
struct StepArray {
  std::string name;
  Layout layout;
  std::shared_ptr<const std::vector<std::byte>> values;
};

struct ExprNode {
  enum class Kind : std::uint8_t { number, value, index, array, real, imag, conj, norm, operation };

  Kind kind = Kind::operation;
  Expression::Op op = Expression::Op::constant;
  const char* name = "";  // The operation as the user wrote it, for errors.
  std::vector<step::Expr> operands;
  std::complex<double> number;
  bool complex = false;  // Of `number`.
  int axis = 0;
  StepArray array;
  int depth = 0;

  static step::Expr wrap(ExprNode node);
  static const ExprNode& of(const step::Expr& expr);
};

}  // namespace ringlet::detail
