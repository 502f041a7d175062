// The door for transforms: a pure function that refuses a bad specification, and otherwise
// establishes every invariant of core/problem.hpp.
#pragma once

#include <vector>

#include "api/step_node.hpp"
#include "core/problem.hpp"
#include "ringlet/transform.hpp"

namespace ringlet::detail {

struct CheckedTransform {
  std::vector<Argument> arguments;
  // Independent of each other, and numbering their operands by `arguments`. Usually one: none for
  // an empty batch, and one for each part for a cosine or sine transform with a split array.
  std::vector<TransformProblem> problems;
  std::vector<StepArray> constants;  // The steps' own arrays, which are numbered after `arguments`.
};

Operand operand_of(const Layout& layout, int argument);
// Adds the argument or, if it is split, its two parts.
void add_arguments(std::vector<Argument>& arguments, const Argument& argument);

// `output_type` replaces that of the default output.
CheckedTransform check_transform(const TransformSpec& spec, std::optional<DType> output_type = {});

}  // namespace ringlet::detail
