#include "plan/line_recipe.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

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
LineRecipe cosine_1(std::int64_t period, bool may_split) {
  return moving_reals({Extend{Symmetry::even, period}}, real_forward(period, may_split), {});
}

// The spectrum of the odd extension is imaginary: y[k − 1] = −Im V[k].
LineRecipe sine_1(std::int64_t period, bool may_split) {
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

constexpr double root = std::numbers::sqrt2;

Actions weights(bool orthogonalize, const std::vector<std::int64_t>& positions, double factor) {
  Actions actions;
  for (const std::int64_t position : positions) {
    if (orthogonalize) actions.emplace_back(Weigh{position, factor});
  }
  return actions;
}

LineRecipe cosine(int type, std::int64_t n, bool orthogonalize, bool may_split) {
  const auto weigh = [&](const std::vector<std::int64_t>& positions, double factor) {
    return weights(orthogonalize, positions, factor);
  };
  switch (type) {
    case 1:
      return wrapped(weigh({0, n - 1}, root), cosine_1(2 * (n - 1), may_split),
                     weigh({0, n - 1}, 1 / root));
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
  if (type == 1) return sine_1(2 * (n + 1), may_split);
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

// Hartley: with H the DFT of the sums of the bins' parts, entries j and n − j of the real result
// are Re H[j] − Im H[j] and Re H[j] + Im H[j]. The imaginary parts that `before` leaves must be
// ignored.
LineRecipe with_real_values(LineRecipe recipe) {
  const std::int64_t n = recipe.length;
  recipe.before.emplace_back(SumAndDifference{});
  const Actions after{Bound{n / 2 + 1}, Conjugate{}, SumAndDifference{}, Pair{{1, 0}, {-1, n}},
                      Bound{n}};
  recipe.after.insert(recipe.after.begin(), after.begin(), after.end());
  recipe.real_results = false;
  recipe.real_values = true;
  return recipe;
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

std::vector<LineRecipe> in_rounds(LineRecipe recipe, std::int64_t rounds) {
  if (recipe.real_results) recipe = with_real_values(recipe);
  const bool real = std::exchange(recipe.real_values, false);
  const std::int64_t n = std::exchange(recipe.length, recipe.length / rounds);
  recipe.keeps_positions = false;
  recipe.output_pitch *= static_cast<int>(rounds);
  std::vector<LineRecipe> all(real ? rounds / 2 + 1 : rounds, recipe);
  for (std::int64_t residue = 0; residue < std::ssize(all); ++residue) {
    LineRecipe& round = all[residue];
    round.before.emplace_back(Decimate{rounds, residue, round.length, real});
    if (residue > 0) round.before.emplace_back(Rotate{n, {residue, 0}});
    Actions after{Move{{rounds, residue}}};
    if (real) after.emplace_back(Reflect{n, rounds % 2 == 0 ? rounds / 2 : rounds});
    round.after.insert(round.after.begin(), after.begin(), after.end());
  }
  return all;
}

// With a period of 2m, the even bins are those of period m. The odd ones are a transform of type
// III if m is even, and else bins m − 2k, which are those of period m once signs alternate.
ParityRecipes parity_recipes(const TransformProblem& problem, std::size_t axis, bool may_split) {
  const std::int64_t n = problem.axes[axis].length;
  const bool is_cosine = problem.kind == TransformKind::cosine;
  const std::int64_t m = is_cosine ? n - 1 : n + 1;
  const LineRecipe even_bins = (is_cosine ? cosine_1 : sine_1)(m, may_split);
  const LineRecipe odd_bins = m % 2 == 0
                                  ? (is_cosine ? cosine : sine)(3, m / 2, false, may_split)
                                  : wrapped({Alternate{}}, even_bins, {Move{{-1, n / 2 - 1}}});
  const bool weighs = is_cosine && problem.orthogonalize;
  const auto half = [&](int parity) {
    // A sine transform's entry 0 is bin 1.
    const LineRecipe& bins = (parity == 0) == is_cosine ? even_bins : odd_bins;
    return wrapped({}, wrapped({}, bins, {Move{{2, parity}}}),
                   weights(weighs, {0, n - 1}, 1 / root));
  };
  const LineRecipe butterfly{.before = {Pair{{1, 0}, {-1, n - 1}}},
                             .length = (n + 1) / 2,
                             .after = {SumAndDifference{}, neighbours}};
  return {wrapped(weights(weighs, {0, n - 1}, root), butterfly, {}), {half(0), half(1)}};
}

}  // namespace ringlet::plan
