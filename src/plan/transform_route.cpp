// Puts the axes in order, and cuts that order into legs so that the total cost is least.
#include "plan/transform_route.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "plan/tile_estimate.hpp"

namespace ringlet::plan {
namespace {

using Choice = std::optional<Route>;

// Views list the transform's axes first, then the batch's.
ArrayView view_of(const TransformProblem& problem, bool output) {
  const Operand& operand = output ? problem.output : problem.input;
  const int scalars = operand.form == Form::interleaved ? 2 : 1;
  ArrayView view{{operand.argument, operand.scalar, operand.offset * scalars}};
  if (operand.form != Form::real) {
    view.place.imag_argument = operand.argument + 2 - scalars;
    view.place.imag_offset = scalars - 1;
  }
  for (const std::vector<Axis>* axes : {&problem.axes, &problem.batch}) {
    for (const Axis& axis : *axes) {
      view.strides.push_back((output ? axis.output_stride : axis.input_stride) * scalars);
      view.extents.push_back(output ? axis.length : axis.input_length);
    }
  }
  if (output && problem.kind == TransformKind::real_to_complex) {
    view.extents[problem.axes.size() - 1] = problem.axes.back().length / 2 + 1;
  }
  return view;
}

class RoutePlanner {
 public:
  RoutePlanner(const TransformProblem& problem, const Leg& whole, const DeviceProfile& profile,
               bool frugal)
      : problem_(problem),
        profile_(profile),
        frugal_(frugal),
        capacity_(tile_capacity(problem.precision, profile)),
        input_(whole.source),
        output_(whole.destination),
        free_scratch_(whole.free_scratch),
        // Two split arrays and a table would be five buffers.
        copies_out_(problem.input.form == Form::split && problem.output.form == Form::split &&
                    !problem.in_place() && profile.max_buffers < 5) {
    order_axes();
    choose_middle();
  }

  Route plan() {
    // best[i] takes the array from after the first i axes to the end.
    std::vector<Choice> best(order_.size() + 1);
    best.back() = copies_out_ ? finished({whole_tile(copy_leg(), {})}, 1, true) : Route{};
    for (std::size_t first = order_.size(); first-- > 0;) {
      for (std::size_t end = first + 1; end <= std::min(order_.size(), first + most_axes());
           ++end) {
        Choice route = end == first + 1 ? single_axis(first) : one_pass(first, end);
        if (!route || !best[end]) continue;
        route->append(*best[end]);
        keep_better(best[first], std::move(route));
      }
    }
    if (!best.front()) {
      fail(ErrorCode::unsupported,
           "this transform does not fit the device's shared memory and registers. Use the CPU.");
    }
    return *best.front();
  }

 private:
  [[nodiscard]] bool is_trigonometric() const {
    return problem_.kind == TransformKind::cosine || problem_.kind == TransformKind::sine;
  }

  // A cosine or sine transform ends in single reals, which no complex tile can go on with.
  [[nodiscard]] std::size_t most_axes() const { return is_trigonometric() ? 1 : max_tile_axes; }

  // Near axes go together, so that they can share a tile. Long ones go first, where the move from
  // the input gives their first pass a free place to write to.
  void order_axes() {
    const int last = static_cast<int>(problem_.axes.size()) - 1;
    const bool from_real = problem_.kind == TransformKind::real_to_complex;
    const bool to_real = problem_.kind == TransformKind::complex_to_real;
    for (int axis = 0; axis <= last - (from_real || to_real ? 1 : 0); ++axis) {
      if (problem_.axes[axis].length > 1 || is_trigonometric()) order_.push_back(axis);
    }
    const auto rank = [&](int axis) {
      const std::int64_t stride = std::abs(output_.strides[axis]);
      return std::pair(problem_.axes[axis].length <= capacity_, to_real ? -stride : stride);
    };
    std::stable_sort(order_.begin(), order_.end(), [&](int a, int b) { return rank(a) < rank(b); });
    if (from_real) order_.insert(order_.begin(), last);
    if (to_real || order_.empty()) order_.push_back(last);
  }

  // Where the array rests between legs: in the caller's memory if that keeps the precision.
  void choose_middle() {
    const bool to_real = problem_.kind == TransformKind::complex_to_real;
    middle_ = output_;
    if (to_real) middle_.extents[order_.back()] = input_.extents[order_.back()];
    const bool exact = problem_.output.scalar == problem_.precision;
    if (exact && !to_real && !copies_out_) return;
    if (exact && to_real && problem_.in_place() && middle_.extents == input_.extents) {
      middle_ = input_;
      return;
    }
    middle_ = scratch_view(output_, middle_.extents, problem_.precision, !is_trigonometric(),
                           free_scratch_);
    middle_bytes_ =
        std::accumulate(middle_.extents.begin(), middle_.extents.end(),
                        std::int64_t{middle_.place.element_bytes()}, std::multiplies<>());
  }

  [[nodiscard]] ArrayView array_after(std::size_t done) const {
    if (done == 0) return input_;
    ArrayView view = done == order_.size() && !copies_out_ ? output_ : middle_;
    // An axis that is yet to come has no zeros stored.
    for (std::size_t i = done; i < order_.size(); ++i) {
      view.extents[order_[i]] = input_.extents[order_[i]];
    }
    return view;
  }

  [[nodiscard]] Leg leg(std::size_t first, std::size_t end) const {
    const bool alone = first == 0 && end == order_.size() && !copies_out_;
    return {problem_.precision, array_after(first), array_after(end),
            free_scratch_ + (alone ? 0 : round_up(middle_bytes_, scratch_alignment))};
  }

  [[nodiscard]] Leg copy_leg() const { return {problem_.precision, middle_, output_}; }

  // A leg's last pass applies its gain, and the route's last the problem's scale too.
  [[nodiscard]] Choice finished(std::vector<Draft> drafts, double gain, bool last) const {
    if (last || gain != 1) drafts.back().scale = last ? gain * problem_.scale : gain;
    return route_of(std::move(drafts), profile_);
  }

  [[nodiscard]] bool is_last(std::size_t end) const { return end == order_.size() && !copies_out_; }

  void keep_better(Choice& best, Choice next) const {
    const auto rank = [&](const Route& route) {
      return std::pair(frugal_ ? route.scratch_bytes : 0, route.cycles);
    };
    if (next && (!best || rank(*next) < rank(*best))) best = std::move(next);
  }

  [[nodiscard]] Choice one_pass(std::size_t first, std::size_t end) const {
    std::vector<AxisRecipe> axes;
    double gain = 1;
    std::int64_t size = 1;
    for (std::size_t i = first; i < end; ++i) {
      const int axis = order_[i];
      const bool halved = problem_.kind == TransformKind::complex_to_real && i + 1 == order_.size();
      const std::int64_t length = problem_.axes[axis].length;
      axes.push_back({axis, line_recipe(problem_, axis), halved ? length / 2 + 1 : length});
      gain *= axes.back().recipe.gain;
      if (axes.back().recipe.length > capacity_ / size) return std::nullopt;
      size *= axes.back().recipe.length;
    }
    return finished({whole_tile(leg(first, end), axes)}, gain, is_last(end));
  }

  using Strategy = std::vector<Draft> (*)(Leg, int, const LineRecipe&,
                                          const std::vector<std::int64_t>&);

  // Tries more and more passes, while their tiles would still be too long to reach memory well.
  [[nodiscard]] Choice several_passes(std::size_t position, Strategy strategy,
                                      const LineRecipe& recipe, std::int64_t length) const {
    Choice best;
    const auto most_parts = static_cast<int>(prime_factors(length).size());
    for (int count = 2; count <= most_parts; ++count) {
      for (const auto& parts : even_splits(length, count, capacity_)) {
        keep_better(best,
                    finished(strategy(leg(position, position + 1), order_[position], recipe, parts),
                             recipe.gain, is_last(position + 1)));
      }
      const double part = std::pow(static_cast<double>(length), 1.0 / count);
      if (best && part * 16 <= static_cast<double>(capacity_)) break;
    }
    return best;
  }

  [[nodiscard]] Choice single_axis(std::size_t position) const {
    Choice best = one_pass(position, position + 1);
    const LineRecipe recipe = line_recipe(problem_, order_[position]);
    if (best && recipe.length * 16 <= capacity_) return best;
    keep_better(best, several_passes(position, long_split, recipe, recipe.length));
    const bool smooth = largest_prime_factor(recipe.length) <= largest_smooth_prime;
    if (smooth || (best && best->steps.size() == 1)) return best;
    const LineRecipe unsplit = line_recipe(problem_, order_[position], false);
    for (const std::int64_t padded : bluestein_lengths(unsplit.length)) {
      keep_better(best, several_passes(position, long_bluestein, unsplit, padded));
    }
    return best;
  }

  const TransformProblem& problem_;
  const DeviceProfile& profile_;
  bool frugal_;
  std::int64_t capacity_;
  ArrayView input_;
  ArrayView output_;
  std::int64_t free_scratch_;
  bool copies_out_;
  std::vector<int> order_;
  ArrayView middle_;
  std::int64_t middle_bytes_ = 0;
};

}  // namespace

Route transform_route(const TransformProblem& problem, const DeviceProfile& profile, bool frugal) {
  const Leg whole{problem.precision, view_of(problem, false), view_of(problem, true)};
  return RoutePlanner(problem, whole, profile, frugal).plan();
}

Route transform_route(const TransformProblem& problem, const Leg& whole,
                      const DeviceProfile& profile) {
  return RoutePlanner(problem, whole, profile, false).plan();
}

}  // namespace ringlet::plan
