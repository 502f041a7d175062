// Every kind of transform, along one axis, as stages around one forward complex DFT.
#pragma once

#include <cstdint>
#include <vector>

#include "core/problem.hpp"
#include "plan/stage.hpp"

namespace ringlet::plan {

struct LineRecipe {
  std::vector<Action> before;
  std::int64_t length = 1;  // Of the complex DFT.
  bool split = false;       // SplitHalves comes between the DFT and `after`.
  std::vector<Action> after;
  double gain = 1;  // The result must be multiplied by this.

  // That side's reals are taken in pairs as complex values, straight from memory.
  bool paired_input = false;
  bool paired_output = false;
  // The DFT's bin k is stored at the output's entry k, so the output can hold the unfinished DFT.
  bool keeps_positions = false;
  // The entries of the input and of the output for each of the DFT's points.
  int pitch = 1;
};

// A real line of even length becomes a complex DFT of half that, unless it would need a split and
// `may_split` is false.
LineRecipe line_recipe(const TransformProblem& problem, std::size_t axis, bool may_split = true);

}  // namespace ringlet::plan
