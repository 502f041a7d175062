// A step's formula as kernel code.
#pragma once

#include "core/expression.hpp"
#include "kernels/tile.hpp"

namespace ringlet::kernels {

// `value` and `taps` have the working precision. It builds no branch, and never calls the device's
// own sine or cosine.
Complex evaluate(const Expression& expression, const Complex& value, const Values& taps);

}  // namespace ringlet::kernels
