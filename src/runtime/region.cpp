#include "runtime/region.hpp"

#include <algorithm>
#include <cstdlib>

namespace ringlet::runtime {
namespace {

void add_regions(const TransformProblem& problem, bool written, std::vector<Region>& regions) {
  const Operand& operand = written ? problem.output : problem.input;
  const int bytes = operand.element_bytes();
  const auto step_of = [&](const Axis& axis) {
    return written ? Step{axis.length, axis.output_stride * bytes}
                   : Step{axis.input_length, axis.input_stride * bytes};
  };
  Region region{operand.argument, written, bytes, operand.offset * bytes};
  for (const Axis& axis : problem.batch) region.batch.push_back(step_of(axis));
  for (const Axis& axis : problem.axes) region.item.push_back(step_of(axis));
  if (written && problem.kind == TransformKind::real_to_complex) {
    region.item.back().length = problem.axes.back().length / 2 + 1;
  }
  regions.push_back(region);
  if (operand.form == Form::split) {
    ++region.argument;
    regions.push_back(region);
  }
}

Region image_region(const RegistrationProblem& problem, const ImageStack& stack, int argument) {
  const int bytes = bytes_of(stack.scalar);
  return {
      argument,
      false,
      bytes,
      stack.offset * bytes,
      {{problem.pairs, stack.pair_stride * bytes}},
      {{problem.rows, stack.row_stride * bytes}, {problem.columns, stack.column_stride * bytes}}};
}

// Where the batch belongs among an item's axes: with its tightest long axis, else its widest.
std::int64_t batch_spacing(const std::vector<Step>& batch) {
  constexpr std::int64_t long_axis = 16;
  std::int64_t spacing = 0;
  for (const Step& step : batch) spacing = std::max(spacing, std::abs(step.stride));
  for (const Step& step : batch) {
    if (step.length < long_axis || step.stride == 0) continue;
    spacing = std::min(spacing, std::abs(step.stride));
  }
  return spacing;
}

// Gapless strides, in elements, for the item's axes and then the batch. They keep the order that
// the axes have in `region`, so that the host copies runs and never transposes.
std::vector<std::int64_t> packed_strides(const Region& region, std::int64_t items) {
  std::vector<Step> steps = region.item;
  steps.push_back({items, batch_spacing(region.batch)});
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
    *stack = {stack->scalar, 0, strides[2], strides[0], strides[1]};
  }
  problem.pairs = items;
  return problem;
}

}  // namespace

std::vector<Step> Region::steps() const {
  std::vector<Step> all = batch;
  all.insert(all.end(), item.begin(), item.end());
  return all;
}

std::int64_t Region::begin() const {
  std::int64_t first = offset;
  for (const Step& step : steps())
    first += std::min<std::int64_t>(step.stride, 0) * (step.length - 1);
  return first;
}

std::int64_t Region::end() const {
  std::int64_t last = offset;
  for (const Step& step : steps())
    last += std::max<std::int64_t>(step.stride, 0) * (step.length - 1);
  return last + element_bytes;
}

std::int64_t Region::data_bytes() const {
  std::int64_t bytes = element_bytes;
  for (const Step& step : steps()) bytes *= step.stride == 0 ? 1 : step.length;
  return bytes;
}

std::vector<Region> regions_of(const Problem& problem) {
  if (const auto* transform = std::get_if<TransformProblem>(&problem)) {
    std::vector<Region> regions;
    add_regions(*transform, false, regions);
    add_regions(*transform, true, regions);
    return regions;
  }
  const auto& registration = std::get<RegistrationProblem>(problem);
  constexpr int row_bytes = RegistrationProblem::result_floats * bytes_of(Scalar::f32);
  return {image_region(registration, registration.reference, 0),
          image_region(registration, registration.moved, 1),
          Region{2, true, row_bytes, 0, {{registration.pairs, row_bytes}}}};
}

std::int64_t data_bytes(const Problem& problem) {
  std::int64_t bytes = 0;
  for (const Region& region : regions_of(problem)) bytes += region.data_bytes();
  return bytes;
}

std::int64_t item_count(const Problem& problem) {
  const std::vector<Region> regions = regions_of(problem);
  std::int64_t count = 1;
  for (const Step& step : regions.front().batch) count *= step.length;
  return count;
}

Problem shortened(const Problem& problem, std::int64_t length) {
  Problem result = problem;
  if (auto* transform = std::get_if<TransformProblem>(&result)) {
    transform->batch.front().length = transform->batch.front().input_length = length;
    if (length == 1) transform->batch.erase(transform->batch.begin());
  } else {
    std::get<RegistrationProblem>(result).pairs = length;
  }
  return result;
}

Problem packed(const Problem& problem, std::int64_t items) {
  if (const auto* transform = std::get_if<TransformProblem>(&problem)) {
    return packed_transform(*transform, items);
  }
  return packed_registration(std::get<RegistrationProblem>(problem), items);
}

}  // namespace ringlet::runtime
