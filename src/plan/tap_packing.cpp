#include "plan/tap_packing.hpp"

#include <algorithm>

#include "plan/strategies.hpp"
#include "plan/transform_route.hpp"

namespace ringlet::plan {
namespace {

using Numbers = std::vector<std::int64_t>;

ArrayView add_copy(PackedTaps& packed, const ArrayView& source, const ArrayView& model) {
  const Scalar precision = packed.problem.precision;
  ArrayView copy = scratch_view(model, source.extents, precision, source.place.is_complex(),
                                packed.free_scratch);
  packed.copies.push_back(whole_tile({precision, source, copy}, {}));
  packed.free_scratch = copy.scratch_end();
  return copy;
}

// These two return the tap's index in scratch.
LinearIndex copy_range(PackedTaps& packed, const Tap& tap, int scalars, const Numbers& extents) {
  std::int64_t low = tap.index.offset;
  std::int64_t high = low;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    const std::int64_t reach = tap.index.strides[axis] * (extents[axis] - 1);
    (reach < 0 ? low : high) += reach;
  }
  const ArrayView source{
      {tap.array->argument, tap.array->scalar, low * scalars}, {1}, {(high - low + 1) * scalars}};
  const std::int64_t start = add_copy(packed, source, source).place.offset / scalars;
  return {tap.index.offset + start - low, tap.index.strides};
}

// Beside windows only a part of its range need exist, so it is read as the step would read it.
LinearIndex copy_elements(PackedTaps& packed, const Tap& tap, int scalars, const Numbers& extents,
                          const std::vector<Window>& windows) {
  ArrayView source{{tap.array->argument, tap.array->scalar, tap.index.offset * scalars,
                    scalars == 2 ? tap.array->argument : Place::no_argument, scalars - 1}};
  source.place.attached = std::make_shared<const Attachment>(Attachment{{.windows = windows}});
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    const auto follows = [&](const Window& window) { return window.index.strides[axis] != 0; };
    const bool varies =
        tap.index.strides[axis] != 0 || std::any_of(windows.begin(), windows.end(), follows);
    source.strides.push_back(tap.index.strides[axis] * scalars);
    source.extents.push_back(varies ? extents[axis] : 1);
  }
  const ArrayView copy = add_copy(packed, source, arrays_of(packed.problem).destination);
  LinearIndex index{copy.place.offset / scalars};
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    index.strides.push_back(copy.extents[axis] > 1 ? copy.strides[axis] / scalars : 0);
  }
  return index;
}

void pack(PackedTaps& packed, std::optional<Step>& step, const Numbers& extents,
          const std::vector<Window>& windows) {
  if (!step) return;
  for (Tap& tap : step->taps) {
    if (!tap.array) continue;
    const int scalars = tap.array->form == Form::interleaved ? 2 : 1;
    tap.index = windows.empty() ? copy_range(packed, tap, scalars, extents)
                                : copy_elements(packed, tap, scalars, extents, windows);
    tap.array = {packed.problem.precision, tap.array->form, 0, scratch_argument};
  }
}

}  // namespace

PackedTaps pack_taps(const TransformProblem& problem) {
  PackedTaps packed{problem};
  const Leg arrays = arrays_of(problem);
  std::vector<std::int64_t> input = arrays.source.extents;
  if (problem.summed) input.back() = problem.summed->length;
  std::vector<std::int64_t> spectrum = input;
  for (std::size_t axis = 0; axis < problem.axes.size(); ++axis) {
    const bool halved =
        problem.kind == TransformKind::real_filter && axis + 1 == problem.axes.size();
    spectrum[axis] = halved ? problem.axes[axis].length / 2 + 1 : problem.axes[axis].length;
  }
  TransformProblem& result = packed.problem;
  // Copying by elements takes more room, and one array takes one buffer either way.
  const auto pack_edge = [&](Edge& edge, const Numbers& extents) {
    if (edge.windows.empty() || tapped_arrays(edge) > 1)
      pack(packed, edge.step, extents, edge.windows);
  };
  pack_edge(result.load, input);
  pack(packed, result.spectrum, spectrum, {});
  pack_edge(result.store, arrays.destination.extents);
  return packed;
}

}  // namespace ringlet::plan
