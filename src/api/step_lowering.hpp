// The door for the user's steps: a pure function from the C++ formula to real operations and taps.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "api/step_node.hpp"
#include "core/problem.hpp"
#include "ringlet/plan.hpp"

namespace ringlet::detail {

// The array that a step is applied to.
struct StepSite {
  std::string_view name;  // Such as "load". Errors use it.
  Shape shape;
  bool complex = true;
  Scalar precision = Scalar::f32;
};

// Each tap has a stride for each axis of `site.shape`, and as its argument a position in `arrays`.
// The step's arrays are added to those, unless an earlier step has done so. The result is complex
// if its expression has an imaginary node.
Step lower_step(const step::Function& function, const StepSite& site,
                std::vector<StepArray>& arrays);

// The named arrays follow the job's own arguments in the order of their names, and then come those
// with values. This gives each one's number, if the first is `first`.
std::vector<int> numbers_of(const std::vector<StepArray>& arrays, int first);
// Adds the named arrays to `arguments`, and returns the others, both in that order.
std::vector<StepArray> add_named(std::vector<StepArray> arrays, std::vector<Argument>& arguments);

// Fits a lowered step to a problem. The problem's axis `a` is the site's `axes[a]`, or none of its
// if that is negative, and the array at position `p` is the argument numbered `arguments[p]`.
Step placed(Step step, const std::vector<int>& axes, const std::vector<int>& arguments);

// All of a step, as part of a cache key.
std::string key_of(const Step& step);

}  // namespace ringlet::detail
