#include "plan/strategies.hpp"

#include <numeric>

namespace ringlet::plan {
namespace {

using Parts = std::vector<std::int64_t>;

std::int64_t product_of(const Parts& parts, std::size_t first, std::size_t end) {
  return std::accumulate(parts.begin() + static_cast<std::ptrdiff_t>(first),
                         parts.begin() + static_cast<std::ptrdiff_t>(end), std::int64_t{1},
                         std::multiplies<>());
}

Dft dft_of(std::int64_t length) { return {.length = static_cast<int>(length)}; }

// The digit that receives a Fold's position. It alone has the axis's stride and limit.
Reach folded_into(const ArrayView& view, int axis, std::int64_t weight) {
  Reach reach = reach_of(view, axis);
  reach.step *= weight;
  return reach;
}

// Any other digit of a Fold.
Reach folded_away(const ArrayView& view, int axis, std::int64_t weight) {
  return {0, 1, reach_of(view, axis).step * weight};
}

Fold fold_of(const Draft& draft, const std::vector<std::pair<int, std::int64_t>>& weights) {
  Fold fold;
  for (const auto& [dimension, weight] : weights) {
    fold.digits.push_back({dimension, weight, draft.dimensions[dimension].extent});
  }
  return fold;
}

// A pass over `work` in place, along a digit that has `low` entries below it and `high` above.
struct DigitPass {
  DigitPass(const Leg& leg, const ArrayView& work, int axis, std::int64_t low, std::int64_t length,
            std::int64_t high)
      : draft(leg.precision, work, work, {axis}) {
    const auto add = [&](std::int64_t weight, std::int64_t extent, bool whole) {
      const Reach reach = digit_of(work, axis, weight, extent);
      return draft.add({extent, whole, reach, reach});
    };
    below = add(1, low, false);
    digit = add(low, length, true);
    above = add(low * length, high, false);
  }

  Draft draft;
  int below = 0;
  int digit = 0;
  int above = 0;
};

// Transforms the input's most significant digit, and stores all the digits in reverse order, so
// that every later pass can work in place.
Draft reversing_pass(const Leg& leg, const ArrayView& work, int axis, const LineRecipe& recipe,
                     const Parts& parts) {
  Draft draft(leg.precision, leg.source, work, {axis});
  std::vector<std::pair<int, std::int64_t>> weights;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::int64_t weight = product_of(parts, i + 1, parts.size());
    const Reach load =
        (i == 0 ? folded_into : folded_away)(leg.source, axis, weight * recipe.pitch);
    const Reach store = digit_of(work, axis, product_of(parts, 0, i), parts[i]);
    weights.emplace_back(draft.add({parts[i], i == 0, load, store}), weight);
  }
  const int digit = weights.front().first;
  draft.add(digit, recipe.before);
  draft.add(digit, {fold_of(draft, weights), dft_of(parts.front())});
  return draft;
}

// Transforms the most significant digit of `work` into the destination.
Draft finishing_pass(const Leg& leg, const ArrayView& work, int axis, const LineRecipe& recipe,
                     std::int64_t lines, std::int64_t length, const std::vector<Action>& inner) {
  Draft draft(leg.precision, work, leg.destination, {axis});
  const auto add = [&](std::int64_t extent, bool whole, Reach load, std::int64_t weight) {
    return draft.add(
        {extent, whole, load, folded_away(leg.destination, axis, weight * recipe.pitch)});
  };
  const int line =
      add(recipe.split ? lines / 2 + 1 : lines, false, digit_of(work, axis, 1, lines), 1);
  const int digit = draft.add({length, true, digit_of(work, axis, lines, length),
                               folded_into(leg.destination, axis, lines * recipe.pitch)});
  const Twiddle twiddle{line, lines * length};
  if (recipe.split) {
    const int side = add(2, true, folded_away(work, axis, lines * length), lines * length);
    // Line `lines` is line 0 again, which the twiddle shifts by one bin.
    draft.add(line, {Wrap{lines}});
    draft.add(digit, {twiddle});
    draft.add(line, {MirrorLines{side, lines}});
    draft.add(digit, {dft_of(length), SplitHalves{lines * length, {}, line, side, lines}});
  } else {
    draft.add(digit, {twiddle, dft_of(length), fold_of(draft, {{line, 1}, {digit, lines}})});
  }
  draft.add(digit, inner);
  draft.add(digit, recipe.after);
  return draft;
}

}  // namespace

Leg Leg::seen_by(const LineRecipe& recipe, int axis) const {
  Leg leg = *this;
  if (recipe.paired_input) leg.source = source.paired(axis);
  if (recipe.paired_output) leg.destination = destination.paired(axis);
  return leg;
}

ArrayView Leg::work_array(int axis, std::int64_t length) const {
  std::vector<std::int64_t> extents = source.extents;
  extents[axis] = length;
  return scratch_view(destination, extents, precision, true, free_scratch);
}

Draft whole_tile(Leg leg, const std::vector<AxisRecipe>& axes) {
  std::vector<int> numbers;
  for (const AxisRecipe& each : axes) {
    leg = leg.seen_by(each.recipe, each.axis);
    numbers.push_back(each.axis);
  }
  Draft draft(leg.precision, leg.source, leg.destination, numbers);
  std::vector<int> dimensions;
  for (const auto& [axis, recipe, input_extent] : axes) {
    // Until its own turn, a later axis holds what was loaded.
    const int d = draft.add({dimensions.empty() ? recipe.length : input_extent, true,
                             reach_of(leg.source, axis), reach_of(leg.destination, axis)});
    draft.dimensions[d].load.step *= recipe.pitch;
    draft.dimensions[d].store.step *= recipe.pitch;
    draft.add(d, recipe.before);
    draft.add(d, {dft_of(recipe.length)});
    if (!recipe.split) draft.add(d, recipe.after);
    dimensions.push_back(d);
  }
  // A split waits for the other axes, which then have an even width and one exchange less.
  if (!axes.empty() && axes.front().recipe.split) {
    const LineRecipe& recipe = axes.front().recipe;
    draft.add(dimensions.front(),
              {SplitHalves{recipe.length, {dimensions.begin() + 1, dimensions.end()}}});
    draft.add(dimensions.front(), recipe.after);
  }
  return draft;
}

// With n = n₁·N₂ + n₂ and k = k₁ + N₁·k₂, the DFT is one over n₁, a twiddle by k₁·n₂, and one over
// n₂. More parts repeat the last two.
std::vector<Draft> long_split(Leg leg, int axis, const LineRecipe& recipe, const Parts& parts) {
  leg = leg.seen_by(recipe, axis);
  const bool works_in_destination = recipe.keeps_positions &&
                                    leg.destination.place.argument != Place::computed &&
                                    leg.destination.place.scalar == leg.precision &&
                                    !leg.destination.place.coincides(leg.source.place);
  const ArrayView work =
      works_in_destination ? leg.destination : leg.work_array(axis, recipe.length);

  std::vector<Draft> drafts{reversing_pass(leg, work, axis, recipe, parts)};
  ArrayView filled = work;
  filled.extents = leg.source.extents;
  for (std::size_t i = 1; i + 1 < parts.size(); ++i) {
    const std::int64_t low = product_of(parts, 0, i);
    DigitPass pass(leg, filled, axis, low, parts[i], product_of(parts, i + 1, parts.size()));
    pass.draft.add(pass.digit, {Twiddle{pass.below, low * parts[i]}, dft_of(parts[i])});
    drafts.push_back(pass.draft);
  }
  drafts.push_back(
      finishing_pass(leg, filled, axis, recipe, recipe.length / parts.back(), parts.back(), {}));
  return drafts;
}

// The first transform leaves its bins with their digits reversed, and the second takes them so. The
// last pass of one and the first of the other share a kernel with the product.
std::vector<Draft> long_bluestein(Leg leg, int axis, const LineRecipe& recipe, const Parts& parts) {
  leg = leg.seen_by(recipe, axis);
  const std::int64_t padded = product_of(parts, 0, parts.size());
  const std::int64_t lines = padded / parts.front();
  const ArrayView work = leg.work_array(axis, padded);

  Draft first(leg.precision, leg.source, work, {axis});
  const int line = first.add(
      {lines, false, folded_away(leg.source, axis, recipe.pitch), digit_of(work, axis, 1, lines)});
  const int digit =
      first.add({parts.front(), true, folded_into(leg.source, axis, lines * recipe.pitch),
                 digit_of(work, axis, lines, parts.front())});
  first.add(digit, recipe.before);
  first.add(digit, {Chirp{recipe.length}, Bound{recipe.length},
                    fold_of(first, {{line, 1}, {digit, lines}}), dft_of(parts.front()),
                    Twiddle{line, padded}});

  std::vector<Draft> drafts{first};
  std::vector<Draft> returning{
      finishing_pass(leg, work, axis, recipe, lines, parts.front(),
                     {Bound{recipe.length}, Conjugate{}, Chirp{recipe.length}})};
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const std::int64_t low = product_of(parts, i + 1, parts.size());
    DigitPass pass(leg, work, axis, low, parts[i], product_of(parts, 0, i));
    const Dft dft = dft_of(parts[i]);
    if (i + 1 == parts.size()) {
      pass.draft.add(pass.digit,
                     {dft, ChirpSpectrum{recipe.length, parts, pass.above}, Conjugate{}, dft});
    } else {
      const Twiddle twiddle{pass.below, low * parts[i]};
      returning.push_back(pass.draft);
      returning.back().add(pass.digit, {twiddle, dft});
      pass.draft.add(pass.digit, {dft, twiddle});
    }
    drafts.push_back(pass.draft);
  }
  drafts.insert(drafts.end(), returning.rbegin(), returning.rend());
  return drafts;
}

}  // namespace ringlet::plan
