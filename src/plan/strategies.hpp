// The ways to transform some axes of an array. Each only writes drafts; the cost model picks.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "plan/draft.hpp"
#include "plan/line_recipe.hpp"

namespace ringlet::plan {

// One move of a transform, from one array to another or to itself.
struct Leg {
  Scalar precision = Scalar::f32;
  ArrayView source;
  ArrayView destination;
  std::int64_t free_scratch = 0;  // Scratch from this byte on may be used.
  // In the middle of a filter: the spectrum with its step, and the axis to sum over, if any.
  std::optional<ArrayView> spectrum;
  int summed_axis = -1;
  bool sums_in_turn = false;  // A tile takes the terms one after another, and not all at once.

  [[nodiscard]] RecipeOptions recipe_options(bool may_split = true) const {
    return {may_split, !source.place.attached, !destination.place.attached};
  }
};

struct AxisRecipe {
  int axis = 0;
  LineRecipe recipe;
  std::int64_t input_extent = 1;      // The entries that the recipe reads, zeros included.
  std::optional<LineRecipe> inverse;  // In the middle of a filter.

  [[nodiscard]] const LineRecipe& last() const { return inverse ? *inverse : recipe; }
  // The leg with both arrays as the recipes' stages address them.
  [[nodiscard]] Leg seen(Leg leg) const {
    if (recipe.paired_input) leg.source = leg.source.paired(axis);
    if (last().paired_output) leg.destination = leg.destination.paired(axis);
    return leg;
  }
};

inline Dft dft_of(std::int64_t length) { return {.length = static_cast<int>(length)}; }

// Adds the stages in the middle of a filter: its step, and the sum if it has one.
void add_spectrum_step(Draft& draft, const Leg& leg, const ArrayView& source,
                       const Spectrum& stage);

// The merge that follows them, if a split of one axis came just before.
Action merge_after_step(const Leg& leg, std::int64_t half, const std::optional<Mirror>& mirror);

// One pass whose tiles hold these axes whole. With none, it is a copy.
Draft whole_tile(Leg leg, const std::vector<AxisRecipe>& axes);

// Strategies for one long axis. The product of `parts` is the recipe's length, or Bluestein's.
using Parts = std::vector<std::int64_t>;
using LongStrategy = std::vector<Draft> (*)(const Leg& leg, const AxisRecipe& line,
                                            const Parts& parts);

// One pass for each part.
std::vector<Draft> long_split(const Leg& leg, const AxisRecipe& line, const Parts& parts);
// Two passes that keep half of the bins between them, for real values or results of odd length.
std::vector<Draft> long_halved(const Leg& leg, const AxisRecipe& line, const Parts& parts);
// The recipe must not split.
std::vector<Draft> long_bluestein(const Leg& leg, const AxisRecipe& line, const Parts& parts);

// The middle of a filter, in the manner of each of those three.
std::vector<Draft> long_filter(const Leg& leg, const AxisRecipe& line, const Parts& parts);
std::vector<Draft> long_halved_filter(const Leg& leg, const AxisRecipe& line, const Parts& parts);
std::vector<Draft> long_bluestein_filter(const Leg& leg, const AxisRecipe& line,
                                         const Parts& parts);

}  // namespace ringlet::plan
