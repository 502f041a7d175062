#include "plan/strategies.hpp"

namespace ringlet::plan {

void add_spectrum_step(Draft& draft, const Leg& leg, const ArrayView& source,
                       const Spectrum& stage) {
  draft.add(0, {stage});
  if (leg.summed_axis < 0) return;
  const std::int64_t terms = source.extents[leg.summed_axis];
  const int dimension = draft.add({leg.sums_in_turn ? 1 : terms,
                                   true,
                                   reach_of(source, leg.summed_axis),
                                   {},
                                   reach_of(*leg.spectrum, leg.summed_axis)});
  draft.add(dimension,
            {leg.sums_in_turn ? Action(Accumulate{terms}) : Sum{static_cast<int>(terms)}});
}

Action merge_after_step(const Leg& leg, std::int64_t half, const std::optional<Mirror>& mirror) {
  // A sum within the tile passes the bins to other threads.
  const bool held = leg.summed_axis < 0 || leg.sums_in_turn;
  return held ? Action(MergePairs{half, mirror}) : MergeHalves{half, false, mirror};
}

Draft whole_tile(Leg leg, const std::vector<AxisRecipe>& axes) {
  std::vector<int> numbers{leg.summed_axis};
  for (const AxisRecipe& line : axes) {
    leg = line.seen(leg);
    numbers.push_back(line.axis);
  }
  Draft draft(leg.precision, leg.source, leg.destination, numbers, leg.spectrum);
  std::vector<int> dimensions;
  const auto transform = [&](int d, const LineRecipe& recipe) {
    draft.add(d, recipe.before);
    draft.add(d, {dft_of(recipe.length)});
    if (!recipe.split) draft.add(d, recipe.after);
  };
  for (const AxisRecipe& line : axes) {
    // Until its own turn, a later axis holds what was loaded.
    DraftDimension dimension{dimensions.empty() ? line.recipe.length : line.input_extent, true,
                             reach_of(leg.source, line.axis), reach_of(leg.destination, line.axis),
                             leg.spectrum ? reach_of(*leg.spectrum, line.axis) : Reach{}};
    dimension.load.step *= line.recipe.input_pitch;
    dimension.store.step *= line.last().output_pitch;
    dimensions.push_back(draft.add(dimension));
    transform(dimensions.back(), line.recipe);
  }
  // A split waits for the other axes, which then have an even width and one exchange less.
  if (!axes.empty() && axes.front().recipe.split) {
    const LineRecipe& recipe = axes.front().recipe;
    draft.add(dimensions.front(),
              {SplitHalves{recipe.length, {dimensions.begin() + 1, dimensions.end()}}});
    draft.add(dimensions.front(), recipe.after);
  }
  if (leg.spectrum) {
    add_spectrum_step(draft, leg, leg.source, {axes.front().recipe.gain});
    const std::size_t merge = draft.stages.size();
    for (std::size_t i = axes.size(); i-- > 0;) transform(dimensions[i], *axes[i].inverse);
    if (axes.size() == 1 && axes.front().recipe.split) {
      draft.stages[merge].action = merge_after_step(leg, axes.front().recipe.length, {});
    }
  }
  for (std::size_t i = 0; i < axes.size(); ++i) draft.add(dimensions[i], axes[i].last().crop);
  return draft;
}

}  // namespace ringlet::plan
