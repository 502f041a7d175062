// Every kind of transform, along one axis, as stages around one forward complex DFT.
#pragma once

#include <array>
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
  std::vector<Action> crop;  // Comes last, once no exchange is left.
  double gain = 1;           // The result must be multiplied by this.

  // That side's reals are taken in pairs as complex values, straight from memory.
  bool paired_input = false;
  bool paired_output = false;
  // The DFT's bin k is stored at the output's entry k, so the output can hold the unfinished DFT.
  bool keeps_positions = false;
  // The entries of the input and of the output for each of the DFT's points.
  int input_pitch = 1;
  int output_pitch = 1;

  // For a DFT of real values, or with real results, at its full length: half of its bins suffice.
  bool real_values = false;
  bool real_results = false;
};

struct RecipeOptions {
  // A real line of even length becomes a complex DFT of half that, unless that needs a split and
  // it may not have one.
  bool may_split = true;
  // False for a side that must be reached one real at a time.
  bool pair_input = true;
  bool pair_output = true;
};

// Not for filters, which are two problems' recipes.
LineRecipe line_recipe(const TransformProblem& problem, std::size_t axis, RecipeOptions options);

// The recipes that each give the DFT's bins of one residue modulo `rounds`, which divides its
// length, from a DFT that many times shorter. Together they write the whole output. `recipe` must
// not split. If its values or results are real, about half of the residues suffice.
std::vector<LineRecipe> in_rounds(LineRecipe recipe, std::int64_t rounds);

// A cosine or sine transform of type I as two of half the size.
struct ParityRecipes {
  // Has no DFT. Interleaves the sums and the differences of the entries from the two ends.
  LineRecipe butterfly;
  // Each turns the even or the odd ones of those, as a line of their own, into the result's even
  // or odd entries.
  std::array<LineRecipe, 2> halves;
};
ParityRecipes parity_recipes(const TransformProblem& problem, std::size_t axis, bool may_split);

}  // namespace ringlet::plan
