// While the source stays as it is, any part of the result can be made from it alone. So several
// axes are taken in slices of the result along one of them, and one axis in rounds.
#include "plan/lean_route.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "plan/factorization.hpp"
#include "plan/line_route.hpp"
#include "plan/transform_route.hpp"

namespace ringlet::plan {
namespace {

using Kind = TransformKind;

bool has_smooth_periods(const TransformProblem& problem) {
  const int extra = problem.type != 1 ? 0 : problem.kind == Kind::cosine ? -1 : 1;
  return std::all_of(problem.axes.begin(), problem.axes.end(), [&](const Axis& axis) {
    return largest_prime_factor(axis.length + extra) <= largest_smooth_prime;
  });
}

ArrayView slice_of(ArrayView view, int axis, std::int64_t first, std::int64_t count) {
  view.place.offset += first * view.strides[axis];
  view.extents[axis] = count;
  if (!view.place.attached) return view;
  Attachment attached = *view.place.attached;
  const auto shift = [&](LinearIndex& index) { index.offset += first * index.strides[axis]; };
  for (Window& window : attached.edge.windows) shift(window.index);
  if (attached.edge.step) {
    for (Tap& tap : attached.edge.step->taps) shift(tap.index);
  }
  view.place.attached = std::make_shared<const Attachment>(attached);
  return view;
}

// Some of a problem's axes, between two arrays that lie apart.
struct Part {
  TransformProblem problem;
  std::vector<int> axes;
  Leg leg;
  std::optional<double> scale;
};

class LeanPlanner {
 public:
  LeanPlanner(const RouteSearch& search, std::int64_t scratch_limit)
      : search_(search), scratch_limit_(scratch_limit) {}

  [[nodiscard]] Choice plan(const Part& part) const {
    if (part.leg.free_scratch >= scratch_limit_) return std::nullopt;
    Choice route = transform_route(part.problem, part.axes, part.leg, part.scale, search_);
    if (route && route->scratch_bytes <= scratch_limit_) return route;
    if (part.axes.size() > 1) return in_slices(part);
    return line_route_in_rounds(part.problem, part.axes.front(), part.leg, part.scale,
                                scratch_limit_, search_);
  }

 private:
  // How many times the result, in the precision of the arithmetic, would fill the free scratch.
  [[nodiscard]] double excess(const Part& part) const {
    const bool real = part.problem.type != 0 || part.problem.kind == Kind::complex_to_real;
    double bytes = bytes_of(part.leg.precision) * (real ? 1 : 2);
    for (const std::int64_t extent : part.leg.destination.extents)
      bytes *= static_cast<double>(extent);
    return bytes / static_cast<double>(scratch_limit_ - part.leg.free_scratch);
  }

  // It is transformed again for each slice, with kernels of its own. So one that takes a single
  // pass is best, if its slices are thin enough.
  [[nodiscard]] int axis_to_slice(const Part& part) const {
    const Kind kind = part.problem.kind;
    if (kind == Kind::real_to_complex) return part.axes.back();
    const auto rank = [&](int axis) {
      const std::int64_t length = part.problem.axes[axis].length;
      const bool thin = static_cast<double>(length) >= 1.4 * excess(part);
      return std::pair(thin && 4 * length <= search_.capacity(), length);
    };
    return *std::max_element(part.axes.begin(),
                             part.axes.end() - (kind == Kind::complex_to_real ? 1 : 0),
                             [&](int a, int b) { return rank(a) < rank(b); });
  }

  // A slice takes about a third of the room, so that its other axes may take two more such arrays.
  [[nodiscard]] std::int64_t slice_width(const Part& part, int axis) const {
    const auto slices = static_cast<std::int64_t>(std::ceil(3 * excess(part)));
    return divide_up(part.leg.destination.extents[axis], std::max<std::int64_t>(slices, 2));
  }

  [[nodiscard]] Choice in_slices(const Part& part) const {
    const int axis = axis_to_slice(part);
    const Leg& leg = part.leg;
    Part along{part.problem, {axis}, leg};
    if (part.problem.kind == Kind::complex_to_real) along.problem.kind = Kind::backward;
    Part others = part;
    std::erase(others.axes, axis);
    if (part.problem.kind == Kind::real_to_complex) others.problem.kind = Kind::forward;

    const std::int64_t extent = leg.destination.extents[axis];
    const std::int64_t width = slice_width(part, axis);
    Choice route = Route{};
    for (std::int64_t first = 0; route && first < extent; first += width) {
      const std::int64_t count = std::min(width, extent - first);
      along.problem.axes[axis].output_start = first;
      along.problem.axes[axis].output_length = count;
      others.leg.source = along.leg.destination =
          scratch_view(leg.destination, leg.source.with_extent(axis, count).extents, leg.precision,
                       part.problem.type == 0, leg.free_scratch);
      others.leg.free_scratch = along.leg.free_scratch = others.leg.source.scratch_end();
      others.leg.destination = slice_of(leg.destination, axis, first, count);
      route = joined(joined(route, plan(along)), plan(others));
    }
    return route;
  }

  const RouteSearch& search_;
  std::int64_t scratch_limit_;
};

// An axis of one point offers no slices, and a Fourier transform leaves it as it is.
Part whole_part(const TransformProblem& problem, const Leg& whole) {
  Part part{problem, all_axes(problem), whole, problem.scale};
  if (problem.kind == Kind::real_to_complex && problem.axes.back().length == 1) {
    part.problem.kind = Kind::forward;
  }
  std::erase_if(part.axes, [&](int axis) {
    const bool halved =
        problem.kind == Kind::complex_to_real && axis + 1 == std::ssize(problem.axes);
    return problem.axes[axis].length == 1 && problem.type == 0 && !halved;
  });
  return part;
}

}  // namespace

std::int64_t working_bytes(const TransformProblem& problem) {
  const bool real = problem.input.form == Form::real && problem.output.form == Form::real;
  const bool halved =
      problem.kind == Kind::real_to_complex || problem.kind == Kind::complex_to_real;
  std::int64_t bytes = std::int64_t{bytes_of(problem.precision)} * (real ? 1 : 2);
  for (const Axis& axis : problem.axes) {
    bytes *= halved && &axis == &problem.axes.back() ? axis.length / 2 + 1 : axis.length;
  }
  for (const Axis& axis : problem.batch) bytes *= axis.length;
  return bytes;
}

Route lean_route(const TransformProblem& problem, const Leg& whole, const Route& plain,
                 std::int64_t scratch_limit, const DeviceProfile& profile) {
  if (plain.scratch_bytes <= scratch_limit || problem.spectrum || !has_smooth_periods(problem)) {
    return plain;
  }
  const RouteSearch search(profile, whole.precision, true);
  Part part = whole_part(problem, whole);
  if (part.axes.empty()) return plain;
  Choice route = Route{};
  if (problem.in_place()) {
    // Only 16-bit data comes here, since other data can hold its own unfinished transform. A copy
    // of it leaves half of the room.
    ArrayView data = whole.source;
    data.place.attached = nullptr;
    ArrayView& copy = part.leg.source = scratch_view(data, data.extents, data.place.scalar,
                                                     data.place.is_complex(), whole.free_scratch);
    route = search.one_pass({whole.precision, data, copy}, {}, {});
    copy.place.attached = whole.source.place.attached;
    part.leg.free_scratch = copy.scratch_end();
  }
  return joined(route, LeanPlanner(search, scratch_limit).plan(part)).value_or(plain);
}

}  // namespace ringlet::plan
