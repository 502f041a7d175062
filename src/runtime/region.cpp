#include "runtime/region.hpp"

#include <algorithm>
#include <cstdlib>

#include "runtime/batch.hpp"

namespace ringlet::runtime {
namespace {

// The lengths of a problem's axes at one point of its course, then that of a summed axis.
enum class Stage : std::uint8_t { load, spectrum, store };

std::vector<std::int64_t> item_lengths(const TransformProblem& problem, Stage stage) {
  std::vector<std::int64_t> lengths;
  for (const Axis& axis : problem.axes) {
    const bool cropped = stage == Stage::store && axis.output_length > 0;
    const std::int64_t whole = cropped ? axis.output_length : axis.length;
    lengths.push_back(stage == Stage::load ? axis.input_length : whole);
  }
  if ((stage == Stage::store && problem.kind == TransformKind::real_to_complex) ||
      (stage == Stage::spectrum && problem.kind == TransformKind::real_filter)) {
    lengths.back() = lengths.back() / 2 + 1;
  }
  if (problem.summed && stage != Stage::store) lengths.push_back(problem.summed->length);
  return lengths;
}

// The strides of `index` in the order of `Region::steps`.
std::vector<std::int64_t> batch_first(const TransformProblem& problem, const LinearIndex& index) {
  std::vector<std::int64_t> strides = index.strides;
  strides.resize(problem.axes.size() + problem.batch.size() + 1);
  std::rotate(strides.begin(), strides.begin() + std::ssize(problem.axes), strides.end() - 1);
  return strides;
}

void add_regions(const TransformProblem& problem, Stage stage, const Operand& operand,
                 const LinearIndex& index, std::vector<Region>& regions) {
  const int bytes = operand.element_bytes();
  Region region{operand.argument, &operand == &problem.output, bytes, index.offset * bytes};
  const std::vector<std::int64_t> strides = batch_first(problem, index);
  auto stride = strides.begin();
  for (const Axis& axis : problem.batch) region.batch.push_back({axis.length, *stride++ * bytes});
  for (const std::int64_t length : item_lengths(problem, stage)) {
    region.item.push_back({length, *stride++ * bytes});
  }
  if (stage != Stage::spectrum) {
    region.windows = (stage == Stage::load ? problem.load : problem.store).windows;
    for (Window& window : region.windows) window.index.strides = batch_first(problem, window.index);
  }
  regions.push_back(region);
  if (operand.form == Form::split) {
    ++region.argument;
    regions.push_back(region);
  }
}

LinearIndex index_of(const TransformProblem& problem, const Operand& operand,
                     std::int64_t Axis::*stride) {
  LinearIndex index{operand.offset, {}};
  for (const Axis& axis : problem.axes) index.strides.push_back(axis.*stride);
  for (const Axis& axis : problem.batch) index.strides.push_back(axis.*stride);
  if (problem.summed) index.strides.push_back(*problem.summed.*stride);
  return index;
}

std::vector<Region> transform_regions(const TransformProblem& problem) {
  std::vector<Region> regions;
  const auto add_taps = [&](Stage stage, const std::optional<Step>& step) {
    if (!step) return;
    for (const Tap& tap : step->taps) {
      if (tap.array) add_regions(problem, stage, *tap.array, tap.index, regions);
    }
  };
  add_regions(problem, Stage::load, problem.input,
              index_of(problem, problem.input, &Axis::input_stride), regions);
  add_taps(Stage::load, problem.load.step);
  add_taps(Stage::spectrum, problem.spectrum);
  add_taps(Stage::store, problem.store.step);
  add_regions(problem, Stage::store, problem.output,
              index_of(problem, problem.output, &Axis::output_stride), regions);
  return regions;
}

Region image_region(const RegistrationProblem& problem, const ImageStack& stack, int argument) {
  const int bytes = bytes_of(stack.scalar);
  Region region{argument, false, bytes, stack.offset * bytes};
  for (std::size_t axis = 0; axis < problem.batch.size(); ++axis) {
    region.batch.push_back({problem.batch[axis], stack.batch_strides[axis] * bytes});
  }
  for (std::size_t axis = 0; axis < problem.shape.size(); ++axis) {
    region.item.push_back({problem.shape[axis], stack.strides[axis] * bytes});
  }
  return region;
}

Region results_region(const RegistrationProblem& problem) {
  Region region{2, true, problem.result_floats() * bytes_of(Scalar::f32)};
  std::int64_t stride = problem.pairs() * region.element_bytes;
  for (const std::int64_t length : problem.batch)
    region.batch.push_back({length, stride /= length});
  return region;
}

std::vector<Region> sort_regions(const SortProblem& problem) {
  std::vector<Region> regions;
  const auto add = [&](int argument, bool written, std::int64_t row_bytes) {
    regions.push_back({argument, written, 1, 0, {{problem.rows, row_bytes}}, {{row_bytes, 1}}});
    regions.back().in_part = written && (problem.segments || problem.count);
  };
  const std::int64_t key_bytes = problem.length * problem.order.bytes;
  const std::int64_t payload_bytes = problem.length * problem.payload_bytes();
  add(problem.keys, false, key_bytes);
  if (problem.values) add(problem.values->input, false, payload_bytes);
  if (const auto& segments = problem.segments) {
    add(segments->offsets, false, (segments->count + 1) * segments->offset_bytes);
  }
  if (problem.count) add(*problem.count, false, sizeof(std::uint32_t));
  if (problem.sorted_keys) add(*problem.sorted_keys, true, key_bytes);
  if (problem.values) add(problem.values->output, true, payload_bytes);
  if (problem.indices) add(problem.indices->output, true, payload_bytes);
  return regions;
}

// Where the batch belongs among an item's axes: with its tightest long axis, else its widest.
std::int64_t batch_spacing(const std::vector<Extent>& batch) {
  constexpr std::int64_t long_axis = 16;
  std::int64_t spacing = 0;
  for (const Extent& step : batch) spacing = std::max(spacing, std::abs(step.stride));
  for (const Extent& step : batch) {
    if (step.length < long_axis || step.stride == 0) continue;
    spacing = std::min(spacing, std::abs(step.stride));
  }
  return spacing;
}

// Gapless strides, in elements, for the item's axes and then the batch. They keep the order that
// the axes have in `region`, so that the host copies runs and never transposes.
std::vector<std::int64_t> packed_strides(const Region& region, std::int64_t items) {
  std::vector<Extent> steps = region.item;
  steps.push_back({items, batch_spacing(region.batch)});
  return gapless_strides(steps);
}

TransformProblem packed_transform(TransformProblem problem, std::int64_t items) {
  const std::vector<Region> regions = regions_of(problem);
  const auto input = packed_strides(regions.front(), items);
  const auto output = packed_strides(regions.back(), items);
  for (std::size_t index = 0; index < problem.axes.size(); ++index) {
    problem.axes[index].input_stride = input[index];
    problem.axes[index].output_stride = output[index];
  }
  problem.batch.clear();
  if (items > 1) problem.batch.push_back({items, items, input.back(), output.back()});
  problem.input.offset = problem.output.offset = 0;
  problem.input.argument = 0;
  problem.output.argument = problem.input.form == Form::split ? 2 : 1;
  return problem;
}

RegistrationProblem packed_registration(RegistrationProblem problem, std::int64_t items) {
  for (ImageStack* stack : {&problem.reference, &problem.moved}) {
    const auto strides = packed_strides(image_region(problem, *stack, 0), items);
    *stack = {stack->scalar, 0, {strides.back()}, {strides.begin(), strides.end() - 1}};
  }
  problem.batch = {items};
  return problem;
}

}  // namespace

std::vector<std::int64_t> gapless_strides(const std::vector<Extent>& steps) {
  std::vector<std::size_t> order;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    if (steps[index].stride != 0) order.push_back(index);
  }
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return std::abs(steps[a].stride) < std::abs(steps[b].stride);
  });
  std::vector<std::int64_t> strides(steps.size());
  std::int64_t stride = 1;
  for (const std::size_t index : order) {
    strides[index] = stride;
    stride *= steps[index].length;
  }
  return strides;
}

Reach reach_of(const LinearIndex& index, const std::vector<Extent>& steps) {
  Reach reach{index.offset, index.offset};
  for (std::size_t axis = 0; axis < steps.size(); ++axis) {
    const std::int64_t span = index.strides[axis] * (steps[axis].length - 1);
    (span < 0 ? reach.least : reach.most) += span;
  }
  return reach;
}

std::vector<Extent> Region::steps() const {
  std::vector<Extent> all = batch;
  all.insert(all.end(), item.begin(), item.end());
  return all;
}

std::int64_t Region::begin() const {
  std::int64_t first = offset;
  for (const Extent& step : steps())
    first += std::min<std::int64_t>(step.stride, 0) * (step.length - 1);
  return first;
}

std::int64_t Region::end() const {
  std::int64_t last = offset;
  for (const Extent& step : steps())
    last += std::max<std::int64_t>(step.stride, 0) * (step.length - 1);
  return last + element_bytes;
}

std::int64_t Region::data_bytes() const {
  std::int64_t bytes = element_bytes;
  for (const Extent& step : steps()) bytes *= step.stride == 0 ? 1 : step.length;
  return bytes;
}

bool is_fused(const Problem& problem) {
  const auto* transform = std::get_if<TransformProblem>(&problem);
  return transform != nullptr && (!transform->load.is_plain() || !transform->store.is_plain() ||
                                  transform->spectrum || transform->summed);
}

std::vector<Region> regions_of(const Problem& problem) {
  if (const auto* transform = std::get_if<TransformProblem>(&problem)) {
    return transform_regions(*transform);
  }
  if (const auto* sort = std::get_if<SortProblem>(&problem)) return sort_regions(*sort);
  const auto& registration = std::get<RegistrationProblem>(problem);
  return {image_region(registration, registration.reference, 0),
          image_region(registration, registration.moved, 1), results_region(registration)};
}

std::int64_t data_bytes(const Problem& problem) {
  std::int64_t bytes = 0;
  for (const Region& region : regions_of(problem)) bytes += region.data_bytes();
  return bytes;
}

std::int64_t item_count(const Problem& problem) {
  const std::vector<Region> regions = regions_of(problem);
  std::int64_t count = 1;
  for (const Extent& step : regions.front().batch) count *= step.length;
  return count;
}

Problem shortened(const Problem& problem, std::int64_t length) {
  Problem result = problem;
  if (auto* transform = std::get_if<TransformProblem>(&result)) {
    narrow(*transform, 0, 0, length);
    simplify_batch(*transform);
  } else if (auto* sort = std::get_if<SortProblem>(&result)) {
    sort->rows = length;
  } else {
    std::get<RegistrationProblem>(result).batch.front() = length;
  }
  return result;
}

Problem packed(const Problem& problem, std::int64_t items) {
  if (const auto* transform = std::get_if<TransformProblem>(&problem)) {
    return packed_transform(*transform, items);
  }
  if (std::holds_alternative<SortProblem>(problem)) return shortened(problem, items);
  return packed_registration(std::get<RegistrationProblem>(problem), items);
}

}  // namespace ringlet::runtime
