#include "plan/line_recipe.hpp"

#include <algorithm>
#include <numbers>

namespace ringlet::plan {
namespace {

using Actions = std::vector<Action>;
using Symmetry = Extend::Symmetry;

constexpr Pair neighbours{{2, 0}, {2, 1}};

// Puts stages on the memory side of those that the recipe has.
LineRecipe wrapped(const Actions& before, LineRecipe recipe, const Actions& after) {
  recipe.before.insert(recipe.before.begin(), before.begin(), before.end());
  recipe.after.insert(recipe.after.end(), after.begin(), after.end());
  return recipe;
}

// The bins of a real signal that have no imaginary part.
Actions real_bins(std::int64_t n) {
  return n % 2 == 0 ? Actions{MakeReal{0}, MakeReal{n / 2}} : Actions{MakeReal{0}};
}

LineRecipe complex_forward(std::int64_t n) { return {.length = n, .keeps_positions = true}; }

LineRecipe complex_backward(std::int64_t n) {
  return wrapped({Conjugate{}}, complex_forward(n), {Conjugate{}});
}

LineRecipe real_forward(std::int64_t n, bool may_split) {
  if (n % 2 == 1 || !may_split) {
    return wrapped({}, {.length = n, .after = {Bound{n / 2 + 1}}, .real_values = true},
                   real_bins(n));
  }
  return {
      .length = n / 2, .split = true, .gain = 0.5, .paired_input = true, .keeps_positions = true};
}

LineRecipe real_backward(std::int64_t n) {
  if (n % 2 == 1) {
    return {.before = {MakeReal{0}, Extend{Symmetry::hermitian, n}, Conjugate{}},
            .length = n,
            .real_results = true};
  }
  LineRecipe recipe = wrapped({MergeHalves{n / 2}}, complex_backward(n / 2), {});
  recipe.paired_output = true;
  return recipe;
}

// Leaves the pairing of reals to stages, on the sides where the memory cannot do it.
LineRecipe paired_by_stages(LineRecipe recipe, bool input, bool output) {
  input = input && recipe.paired_input;
  output = output && recipe.paired_output;
  if (input) recipe.paired_input = false;
  if (output) recipe.paired_output = recipe.keeps_positions = false;
  return wrapped(input ? Actions{neighbours} : Actions{}, recipe,
                 output ? Actions{neighbours} : Actions{});
}

// Wraps a real transform in stages that move single reals.
LineRecipe moving_reals(const Actions& before, LineRecipe recipe, const Actions& after) {
  recipe.keeps_positions = false;
  return wrapped(before, paired_by_stages(recipe, true, true), after);
}

LineRecipe doubled(LineRecipe recipe) {
  recipe.gain *= 2;
  return recipe;
}

// The spectrum of the even extension is real.
LineRecipe cosine_1(std::int64_t n, bool may_split) {
  const std::int64_t period = 2 * (n - 1);
  return moving_reals({Extend{Symmetry::even, period}}, real_forward(period, may_split), {});
}

// The spectrum of the odd extension is imaginary: y[k − 1] = −Im V[k].
LineRecipe sine_1(std::int64_t n, bool may_split) {
  const std::int64_t period = 2 * (n + 1);
  return moving_reals({Extend{Symmetry::odd, period}}, real_forward(period, may_split),
                      {Conjugate{}, Pair{.real = {0, -1}, .imag = {1, -1}}});
}

// Makhoul: with V the DFT of the interleaved line, y[k] − i·y[n − k] = 2·exp(−πi·k/2n)·V[k].
LineRecipe cosine_2(std::int64_t n, bool may_split) {
  return doubled(moving_reals({Interleave{n}}, real_forward(n, may_split),
                              {Rotate{4 * n, {1, 0}}, Conjugate{}, Pair{{1, 0}, {-1, n}}}));
}

// The same steps in reverse.
LineRecipe cosine_3(std::int64_t n) {
  return moving_reals({Pair{{1, 0}, {-1, n}}, Rotate{4 * n, {1, 0}}, Conjugate{}}, real_backward(n),
                      {Interleave{n}});
}

// The kernel's angle is a multiple of (4j + 1)(2k + 1), which is a DFT's between two rotations.
LineRecipe cosine_4(std::int64_t n) {
  if (n % 2 == 1) {
    // The first rotation is then a change of signs and a shift of the bins, so the DFT stays real.
    return doubled(
        moving_reals({Alternate{}, Interleave{n}, Alternate{}}, real_forward(n, false),
                     {Rotate{8 * n, {2, n}}, Conjugate{}, Pair{{1, n / 2}, {-1, n / 2}}}));
  }
  const Pair ends{{2, 0}, {-2, n - 1}};
  return doubled({.before = {ends, Rotate{8 * n, {4, 1}}},
                  .length = n / 2,
                  .after = {Rotate{2 * n, {1, 0}}, Conjugate{}, ends}});
}

LineRecipe cosine(int type, std::int64_t n, bool orthogonalize, bool may_split) {
  const auto weigh = [&](const std::vector<std::int64_t>& positions, double factor) {
    Actions actions;
    for (const std::int64_t position : positions) {
      if (orthogonalize) actions.emplace_back(Weigh{position, factor});
    }
    return actions;
  };
  constexpr double root = std::numbers::sqrt2;
  switch (type) {
    case 1:
      return wrapped(weigh({0, n - 1}, root), cosine_1(n, may_split), weigh({0, n - 1}, 1 / root));
    case 2:
      return wrapped({}, cosine_2(n, may_split), weigh({0}, 1 / root));
    case 3:
      return wrapped(weigh({0}, root), cosine_3(n), {});
    default:
      return cosine_4(n);
  }
}

// Types II to IV are the cosine transforms with one side reversed and the other's signs alternated.
LineRecipe sine(int type, std::int64_t n, bool orthogonalize, bool may_split) {
  if (type == 1) return sine_1(n, may_split);
  const LineRecipe recipe = cosine(type, n, orthogonalize, may_split);
  const Move reverse{{-1, n - 1}};
  return type == 2 ? wrapped({Alternate{}}, recipe, {reverse})
                   : wrapped({reverse}, recipe, {Alternate{}});
}

LineRecipe plain_recipe(const TransformProblem& problem, std::size_t axis, bool may_split) {
  const std::int64_t n = problem.axes[axis].length;
  const bool last = axis + 1 == problem.axes.size();
  switch (problem.kind) {
    case TransformKind::backward:
      return complex_backward(n);
    case TransformKind::real_to_complex:
      return last ? real_forward(n, may_split) : complex_forward(n);
    case TransformKind::complex_to_real:
      return last ? real_backward(n) : complex_backward(n);
    case TransformKind::cosine:
      return cosine(problem.type, n, problem.orthogonalize, may_split);
    case TransformKind::sine:
      return sine(problem.type, n, problem.orthogonalize, may_split);
    default:
      return complex_forward(n);
  }
}

}  // namespace

LineRecipe line_recipe(const TransformProblem& problem, std::size_t axis, RecipeOptions options) {
  const Axis& line = problem.axes[axis];
  LineRecipe recipe =
      paired_by_stages(plain_recipe(problem, axis, options.may_split), !options.pair_input,
                       !options.pair_output || line.output_start % 2 == 1);
  const auto pairs_by_stage = [&](const Actions& actions) {
    return 2 * recipe.length == line.length &&
           std::any_of(actions.begin(), actions.end(),
                       [](const Action& action) { return std::holds_alternative<Pair>(action); });
  };
  recipe.input_pitch = pairs_by_stage(recipe.before) ? 2 : 1;
  recipe.output_pitch = pairs_by_stage(recipe.after) ? 2 : 1;
  if (line.output_start > 0) {
    recipe.crop = {Move{{1, -line.output_start / (recipe.paired_output ? 2 : 1)}}};
  }
  if (line.output_length > 0 && line.output_length < line.length) recipe.keeps_positions = false;
  return recipe;
}

}  // namespace ringlet::plan
