#include "plan/tap_packing.hpp"

#include "plan/strategies.hpp"
#include "plan/transform_route.hpp"

namespace ringlet::plan {
namespace {

void pack(PackedTaps& packed, Step& step, const std::vector<std::int64_t>& extents) {
  const Scalar precision = packed.problem.precision;
  for (Tap& tap : step.taps) {
    if (!tap.array) continue;
    std::int64_t low = tap.index.offset;
    std::int64_t high = low;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      const std::int64_t reach = tap.index.strides[axis] * (extents[axis] - 1);
      (reach < 0 ? low : high) += reach;
    }
    const int scalars = tap.array->form == Form::interleaved ? 2 : 1;
    const ArrayView source{
        {tap.array->argument, tap.array->scalar, low * scalars}, {1}, {(high - low + 1) * scalars}};
    const ArrayView copy =
        scratch_view(source, source.extents, precision, false, packed.free_scratch);
    packed.copies.push_back(whole_tile({precision, source, copy}, {}));
    packed.free_scratch = copy.scratch_end();
    tap.array = {precision, tap.array->form, 0, scratch_argument};
    tap.index.offset += copy.place.offset / scalars - low;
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
  if (result.load.step && result.load.windows.empty()) pack(packed, *result.load.step, input);
  if (result.spectrum) pack(packed, *result.spectrum, spectrum);
  if (result.store.step && result.store.windows.empty())
    pack(packed, *result.store.step, arrays.destination.extents);
  return packed;
}

}  // namespace ringlet::plan
