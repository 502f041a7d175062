// The ways to transform some axes of an array. Each only writes drafts; the cost model picks.
#pragma once

#include <cstdint>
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

  // Both arrays as the recipe's stages address them.
  [[nodiscard]] Leg seen_by(const LineRecipe& recipe, int axis) const;
  // Complex scratch with `length` entries along `axis`.
  [[nodiscard]] ArrayView work_array(int axis, std::int64_t length) const;
};

struct AxisRecipe {
  int axis = 0;
  LineRecipe recipe;
  std::int64_t input_extent = 1;  // The entries that the recipe reads, zeros included.
};

// One pass whose tiles hold these axes whole. With none, it is a copy.
Draft whole_tile(Leg leg, const std::vector<AxisRecipe>& axes);

// One pass for each of `parts`, whose product is the recipe's length.
std::vector<Draft> long_split(Leg leg, int axis, const LineRecipe& recipe,
                              const std::vector<std::int64_t>& parts);

// Bluestein's algorithm, padded to the product of `parts`. The recipe must not split.
std::vector<Draft> long_bluestein(Leg leg, int axis, const LineRecipe& recipe,
                                  const std::vector<std::int64_t>& parts);

}  // namespace ringlet::plan
