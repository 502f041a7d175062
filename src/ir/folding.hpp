#pragma once

#include <optional>
#include <span>

#include "ir/builder.hpp"

namespace ringlet::ir {

// A cheaper value equal to `op` on `operands`, if one is known. Like a GPU's own compiler, it takes
// no care of signed zeros, and lets a constant zero factor swallow a NaN.
std::optional<Value> fold(Op op, Type type, std::span<const Value> operands);

}  // namespace ringlet::ir
