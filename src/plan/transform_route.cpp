// Puts the axes in order, and cuts that order into legs so that the total cost is least.
#include "plan/transform_route.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "core/error.hpp"
#include "plan/line_route.hpp"
#include "plan/tile_estimate.hpp"

namespace ringlet::plan {
namespace {

// Whether the transform takes reals on that side.
bool is_real_side(TransformKind kind, bool output) {
  return kind == TransformKind::cosine || kind == TransformKind::sine ||
         kind == TransformKind::real_filter ||
         kind == (output ? TransformKind::complex_to_real : TransformKind::real_to_complex);
}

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
      const std::int64_t stored = axis.output_length > 0 ? axis.output_length : axis.length;
      view.strides.push_back((output ? axis.output_stride : axis.input_stride) * scalars);
      view.extents.push_back(output ? stored : axis.input_length);
    }
  }
  if (output && problem.kind == TransformKind::real_to_complex) {
    view.extents[problem.axes.size() - 1] = problem.axes.back().length / 2 + 1;
  }
  view.place.travel = view.strides;

  Attachment attachment{output ? problem.store : problem.load, is_real_side(problem.kind, output)};
  if (problem.summed) {
    // The output has no such axis. A vast stride makes it the outermost of arrays in scratch.
    view.strides.push_back(output ? std::int64_t{1} << 60 : problem.summed->input_stride * scalars);
    view.extents.push_back(!output && problem.spectrum ? problem.summed->length : 1);
    if (!output && !problem.spectrum) {
      attachment.terms = problem.summed->length;
      attachment.term_stride = view.strides.back();
    }
  }
  if (!attachment.edge.is_plain() || attachment.terms > 1) {
    view.place.attached = std::make_shared<const Attachment>(attachment);
  }
  return view;
}

int parts_of(const Place& place) {
  return place.is_complex() && place.imag_argument != place.argument ? 2 : 1;
}

int taps_of(const Place& place) { return place.attached ? tapped_arrays(place.attached->edge) : 0; }

// Whether the output's buffers are too many to share a kernel with the input's and a table.
bool needs_own_pass(const Place& input, const Place& output, const DeviceProfile& profile) {
  const int own = parts_of(output) + taps_of(output);
  const int others = (input.coincides(output) ? 1 : parts_of(input)) + taps_of(input) + 1;
  return own > 1 && own + others > profile.max_buffers;
}

class RoutePlanner {
 public:
  RoutePlanner(const TransformProblem& problem, const std::vector<int>& axes, const Leg& whole,
               std::optional<double> scale, const RouteSearch& search)
      : problem_(problem),
        search_(search),
        whole_(whole),
        input_(whole.source),
        output_(whole.destination),
        scale_(scale),
        from_real_(problem.kind == TransformKind::real_to_complex),
        to_real_(problem.kind == TransformKind::complex_to_real),
        trigonometric_(problem.kind == TransformKind::cosine ||
                       problem.kind == TransformKind::sine) {
    copies_out_ = needs_own_pass(input_.place, output_.place, search.profile());
    order_axes(axes);
    choose_middle();
  }

  Choice plan() {
    // A cosine or sine transform ends in single reals, which no complex tile can go on with.
    const std::size_t most_axes = trigonometric_ ? 1 : max_tile_axes;
    // best[i] takes the array from after the first i axes to the end.
    std::vector<Choice> best(order_.size() + 1);
    best.back() =
        copies_out_
            ? search_.one_pass({whole_.precision, array_after(order_.size()), output_}, {}, scale_)
            : Route{};
    for (std::size_t first = order_.size(); first-- > 0;) {
      for (std::size_t end = first + 1; end <= std::min(order_.size(), first + most_axes); ++end) {
        search_.keep_better(
            best[first],
            joined(end == first + 1 ? single_axis(first) : one_pass(first, end), best[end]));
      }
    }
    return best.front();
  }

 private:
  // Near axes go together, so that they can share a tile. Long ones go first, where the move from
  // the input gives their first pass a free place to write to.
  void order_axes(const std::vector<int>& axes) {
    const int real_axis = from_real_ || to_real_ ? static_cast<int>(problem_.axes.size()) - 1 : -1;
    for (const int axis : axes) {
      if (axis != real_axis && (problem_.axes[axis].length > 1 || trigonometric_))
        order_.push_back(axis);
    }
    const auto rank = [&](int axis) {
      const std::int64_t stride = std::abs(output_.strides[axis]);
      return std::pair(problem_.axes[axis].length <= search_.capacity(),
                       to_real_ ? -stride : stride);
    };
    std::stable_sort(order_.begin(), order_.end(), [&](int a, int b) { return rank(a) < rank(b); });
    if (real_axis >= 0) order_.insert(from_real_ ? order_.begin() : order_.end(), real_axis);
    if (order_.empty()) order_.push_back(axes.back());
  }

  // In place, the data's memory has room for all of the complex side, and needs no steps to reach.
  [[nodiscard]] ArrayView in_place_data(const std::vector<std::int64_t>& extents) const {
    if (!input_.place.coincides(output_.place)) return output_;
    ArrayView data = to_real_ ? input_ : output_;
    data.place.attached = nullptr;
    data.extents = extents;
    return data;
  }

  // Where the array rests between legs: in memory that is there already, if that can hold it
  // exactly.
  void choose_middle() {
    std::vector<std::int64_t> extents = output_.extents;
    for (const int axis : order_) extents[axis] = std::max(extents[axis], input_.extents[axis]);
    if (from_real_) extents[order_.front()] = output_.extents[order_.front()];
    // A real result is reached only by the last leg, unless a copy follows.
    if (to_real_ && !copies_out_) extents[order_.back()] = input_.extents[order_.back()];
    const auto can_hold = [&](const ArrayView& view) {
      return !copies_out_ && view.place.is_plain() && view.place.scalar == whole_.precision &&
             view.place.is_complex() != trigonometric_ && view.extents == extents;
    };
    const bool input_is_spare =
        input_.place.argument == scratch_argument || input_.place.coincides(output_.place);
    free_scratch_ = whole_.free_scratch;
    if (can_hold(output_)) {
      middle_ = output_;
    } else if (input_is_spare && can_hold(input_)) {
      middle_ = input_;
    } else if (const ArrayView data = in_place_data(extents); can_hold(data)) {
      middle_ = data;
    } else {
      if (to_real_ && !search_.frugal())
        extents = with_aligned_rows(output_, extents, whole_.precision);
      middle_ = scratch_view(output_, extents, whole_.precision, !trigonometric_, free_scratch_);
      free_scratch_ = middle_.scratch_end();
    }
  }

  [[nodiscard]] ArrayView array_after(std::size_t done) const {
    if (done == 0) return input_;
    if (is_last(done)) return output_;
    ArrayView view = middle_;
    // An axis that is yet to come has no zeros stored, and one that is done nothing cropped away.
    for (std::size_t i = 0; i < order_.size(); ++i) {
      view.extents[order_[i]] = (i < done ? output_ : input_).extents[order_[i]];
    }
    if (to_real_ && done == order_.size()) view.place.imag_argument = Place::no_argument;
    return view;
  }

  [[nodiscard]] bool is_last(std::size_t end) const { return end == order_.size() && !copies_out_; }

  [[nodiscard]] Leg leg(std::size_t first, std::size_t end) const {
    const bool alone = first == 0 && is_last(end);
    return {whole_.precision, array_after(first), array_after(end),
            alone ? whole_.free_scratch : free_scratch_};
  }

  [[nodiscard]] std::optional<double> scale_at(std::size_t end) const {
    return is_last(end) ? scale_ : std::nullopt;
  }

  [[nodiscard]] Choice one_pass(std::size_t first, std::size_t end) const {
    const Leg move = leg(first, end);
    std::vector<AxisRecipe> axes;
    double gain = 1;
    for (std::size_t i = first; i < end; ++i) {
      const std::int64_t length = problem_.axes[order_[i]].length;
      axes.push_back({order_[i], line_recipe(problem_, order_[i], move.recipe_options()),
                      to_real_ && i + 1 == order_.size() ? length / 2 + 1 : length});
      gain *= axes.back().recipe.gain;
    }
    return search_.one_pass(move, axes, with_gain(scale_at(end), gain));
  }

  [[nodiscard]] Choice single_axis(std::size_t position) const {
    return line_route(problem_, order_[position], leg(position, position + 1),
                      scale_at(position + 1), search_);
  }

  const TransformProblem& problem_;
  const RouteSearch& search_;
  const Leg& whole_;
  const ArrayView& input_;
  const ArrayView& output_;
  std::optional<double> scale_;
  bool from_real_;
  bool to_real_;
  bool trigonometric_;
  bool copies_out_ = false;  // The output needs a pass of its own, for lack of buffers.
  std::vector<int> order_;
  ArrayView middle_;
  std::int64_t free_scratch_ = 0;  // After the middle.
};

}  // namespace

int tapped_arrays(const Edge& edge) {
  if (!edge.step) return 0;
  return static_cast<int>(std::count_if(edge.step->taps.begin(), edge.step->taps.end(),
                                        [](const Tap& tap) { return tap.array.has_value(); }));
}

std::vector<int> all_axes(const TransformProblem& problem) {
  std::vector<int> axes(problem.axes.size());
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Leg arrays_of(const TransformProblem& problem) {
  return {problem.precision, view_of(problem, false), view_of(problem, true)};
}

Choice transform_route(const TransformProblem& problem, const std::vector<int>& axes,
                       const Leg& whole, std::optional<double> scale, const RouteSearch& search) {
  return RoutePlanner(problem, axes, whole, scale, search).plan();
}

Route transform_route(const TransformProblem& problem, const Leg& whole,
                      const DeviceProfile& profile) {
  Choice route =
      transform_route(problem, all_axes(problem), whole, problem.scale, {profile, whole.precision});
  if (!route) {
    fail(ErrorCode::unsupported,
         "this job does not fit the device's shared memory and registers. Use the CPU.");
  }
  return *route;
}

}  // namespace ringlet::plan
