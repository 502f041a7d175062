#include "plan/draft.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "core/numbers.hpp"
#include "plan/cost.hpp"
#include "plan/schedule.hpp"

namespace ringlet::plan {
namespace {

std::vector<int> axes_by_stride(const ArrayView& view) {
  std::vector<int> axes(view.strides.size());
  std::iota(axes.rbegin(), axes.rend(), 0);
  std::stable_sort(axes.begin(), axes.end(), [&](int a, int b) {
    return std::abs(view.strides[a]) < std::abs(view.strides[b]);
  });
  return axes;
}

bool continues(const DraftDimension& inner, const DraftDimension& outer) {
  const auto follows = [&](const Reach& first, const Reach& second) {
    const auto scaled = [&](std::int64_t a, std::int64_t b) { return a * inner.extent == b; };
    return scaled(first.stride, second.stride) &&
           std::equal(first.indices.begin(), first.indices.end(), second.indices.begin(), scaled);
  };
  return follows(inner.load, outer.load) && follows(inner.store, outer.store) &&
         follows(inner.spectrum, outer.spectrum);
}

void add_overhead(Overhead& overhead, const Place& place) {
  if (!place.attached) return;
  const Edge& edge = place.attached->edge;
  const auto nodes = edge.step ? std::ssize(edge.step->expression.nodes) : 0;
  overhead.operations_per_value +=
      static_cast<int>(nodes + 4 * std::ssize(place.attached->indices()));
  overhead.registers += 8;
}

std::int64_t bytes_reached(const Draft& draft, const Place& place, Reach DraftDimension::*side) {
  std::int64_t bytes = place.element_bytes();
  for (const DraftDimension& dimension : draft.dimensions) bytes *= (dimension.*side).limit;
  return bytes;
}

}  // namespace

std::vector<const LinearIndex*> Attachment::indices() const {
  std::vector<const LinearIndex*> all;
  if (edge.step) {
    for (const Tap& tap : edge.step->taps) all.push_back(&tap.index);
  }
  for (const Window& window : edge.windows) all.push_back(&window.index);
  return all;
}

ArrayView ArrayView::with_extent(int axis, std::int64_t extent) const {
  ArrayView view = *this;
  view.extents[axis] = extent;
  return view;
}

std::int64_t ArrayView::scratch_end() const {
  const std::int64_t bytes = std::accumulate(
      extents.begin(), extents.end(), std::int64_t{place.element_bytes()}, std::multiplies<>());
  return round_up(place.offset * bytes_of(place.scalar) + bytes, scratch_alignment);
}

ArrayView ArrayView::paired(int axis) const {
  ArrayView view = *this;
  view.place.imag_argument = place.argument;
  view.place.imag_offset = strides[axis];
  view.strides[axis] *= 2;
  view.extents[axis] = divide_up(extents[axis], 2);
  if (extents[axis] % 2 == 1) view.odd_axis = axis;
  return view;
}

ArrayView scratch_view(const ArrayView& model, std::vector<std::int64_t> extents, Scalar scalar,
                       bool complex, std::int64_t offset_bytes) {
  ArrayView view{{scratch_argument, scalar, offset_bytes / bytes_of(scalar),
                  complex ? scratch_argument : Place::no_argument, complex ? 1 : 0},
                 model.strides,
                 std::move(extents)};
  view.item_axis = model.item_axis;
  std::int64_t stride = complex ? 2 : 1;
  for (const int axis : axes_by_stride(model)) {
    view.strides[axis] = stride;
    stride *= view.extents[axis];
  }
  return view;
}

std::vector<std::int64_t> with_aligned_rows(const ArrayView& model,
                                            std::vector<std::int64_t> extents, Scalar precision) {
  const std::int64_t line = cache_line_bytes / (2 * bytes_of(precision));
  std::int64_t& row = extents[axes_by_stride(model).front()];
  if (row > 8 * line) row = round_up(row, line);
  return extents;
}

Reach reach_of(const ArrayView& view, int axis) {
  Reach reach = digit_of(view, axis, 1, view.extents[axis]);
  reach.odd = view.odd_axis == axis;
  return reach;
}

Reach digit_of(const ArrayView& view, int axis, std::int64_t weight, std::int64_t extent) {
  const std::int64_t stride = view.strides[axis] * weight;
  Reach reach{stride, extent, std::abs(stride)};
  if (!view.place.attached) return reach;
  for (const LinearIndex* index : view.place.attached->indices()) {
    reach.indices.push_back(index->strides[axis] * weight);
  }
  return reach;
}

Draft::Draft(Scalar precision, const ArrayView& source, const ArrayView& destination,
             const std::vector<int>& axes, const std::optional<ArrayView>& spectrum)
    : precision(precision), source(source.place), destination(destination.place), dimensions(1) {
  add_overhead(overhead, source.place);
  add_overhead(overhead, destination.place);
  if (spectrum) add_overhead(overhead, this->spectrum.emplace(spectrum->place));

  bool ends_outermost = false;
  for (const int axis : axes_by_stride(destination)) {
    const bool repeated = spectrum && source.extents[axis] == 1;
    const std::int64_t extent = (repeated ? destination : source).extents[axis];
    const DraftDimension next{extent, false, digit_of(source, axis, repeated ? 0 : 1, extent),
                              digit_of(destination, axis, 1, extent),
                              spectrum ? digit_of(*spectrum, axis, 1, extent) : Reach{}};
    if (std::find(axes.begin(), axes.end(), axis) != axes.end()) {
      ends_outermost = ends_outermost && destination.extents[axis] == 1;
    } else if (axis == source.item_axis) {
      dimensions.front() = next;
      one_item = true;
    } else if (extent > 1) {
      DraftDimension& last = dimensions.back();
      if (dimensions.size() > 1 && continues(last, next)) {
        last.load.limit = last.store.limit = last.spectrum.limit = last.extent *= extent;
      } else {
        dimensions.push_back(next);
      }
      ends_outermost = true;
    }
  }
  // Only an outermost count can change without changing some stride too.
  if (one_item || !ends_outermost) return;
  dimensions.front() = dimensions.back();
  dimensions.pop_back();
}

int Draft::add(const DraftDimension& dimension) {
  dimensions.push_back(dimension);
  return static_cast<int>(dimensions.size()) - 1;
}

void Draft::add(int dimension, const std::vector<Action>& actions) {
  for (const Action& action : actions) stages.push_back({dimension, action});
}

std::int64_t Draft::loaded_bytes() const {
  return bytes_reached(*this, source, &DraftDimension::load);
}

std::int64_t Draft::stored_bytes() const {
  if (destination.argument == Place::computed) return 0;
  return bytes_reached(*this, destination, &DraftDimension::store);
}

}  // namespace ringlet::plan
