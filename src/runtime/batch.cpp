#include "runtime/batch.hpp"

#include <algorithm>

namespace ringlet::runtime {
namespace {

// Those of the taps and the windows.
std::vector<LinearIndex*> indices_of(TransformProblem& problem) {
  std::vector<LinearIndex*> indices;
  for (Tap* tap : taps_of(problem)) indices.push_back(&tap->index);
  for (Edge* edge : {&problem.load, &problem.store}) {
    for (Window& window : edge->windows) indices.push_back(&window.index);
  }
  return indices;
}

void move_origin(TransformProblem& problem, std::size_t axis, std::int64_t position) {
  problem.input.offset += position * problem.batch[axis].input_stride;
  problem.output.offset += position * problem.batch[axis].output_stride;
  for (LinearIndex* index : indices_of(problem)) {
    index->offset += position * index->strides.at(problem.axes.size() + axis);
  }
}

// A batch axis with all of its strides: the output's, the input's, then each index's.
struct Column {
  std::int64_t length;
  std::vector<std::int64_t> strides;

  [[nodiscard]] bool continues(const Column& inner) const {
    return std::equal(strides.begin(), strides.end(), inner.strides.begin(),
                      [&](std::int64_t a, std::int64_t b) { return a == inner.length * b; });
  }
};

// Items are independent, so each axis may be taken in the direction that the output runs.
std::vector<Column> ascending_columns(TransformProblem& problem) {
  std::vector<Column> columns;
  for (std::size_t place = 0; place < problem.batch.size(); ++place) {
    const Axis& axis = problem.batch[place];
    if (axis.length == 1) continue;
    Column column{axis.length, {axis.output_stride, axis.input_stride}};
    for (const LinearIndex* index : indices_of(problem)) {
      column.strides.push_back(index->strides.at(problem.axes.size() + place));
    }
    if (axis.output_stride < 0) {
      move_origin(problem, place, axis.length - 1);
      for (std::int64_t& stride : column.strides) stride = -stride;
    }
    columns.push_back(std::move(column));
  }
  return columns;
}

}  // namespace

std::vector<Tap*> taps_of(TransformProblem& problem) {
  std::vector<Tap*> taps;
  for (std::optional<Step>* step : {&problem.load.step, &problem.spectrum, &problem.store.step}) {
    if (!*step) continue;
    for (Tap& tap : (*step)->taps) taps.push_back(&tap);
  }
  return taps;
}

void simplify_batch(TransformProblem& problem) {
  std::vector<Column> columns = ascending_columns(problem);
  std::stable_sort(columns.begin(), columns.end(),
                   [](const Column& a, const Column& b) { return a.strides[0] > b.strides[0]; });
  std::vector<Column> merged;
  for (Column& column : columns) {
    if (!merged.empty() && merged.back().continues(column)) {
      column.length *= merged.back().length;
      merged.pop_back();
    }
    merged.push_back(std::move(column));
  }

  std::size_t row = 2;
  for (LinearIndex* index : indices_of(problem)) {
    const std::int64_t last = index->strides.back();
    index->strides.resize(problem.axes.size());
    for (const Column& column : merged) index->strides.push_back(column.strides[row]);
    if (problem.summed) index->strides.push_back(last);
    ++row;
  }
  problem.batch.clear();
  for (const Column& column : merged) {
    problem.batch.push_back({column.length, column.length, column.strides[1], column.strides[0]});
  }
}

void narrow(TransformProblem& problem, std::size_t axis, std::int64_t first, std::int64_t length) {
  move_origin(problem, axis, first);
  problem.batch[axis].length = problem.batch[axis].input_length = length;
}

bool sees_position(TransformProblem problem, std::size_t axis) {
  const std::size_t place = problem.axes.size() + axis;
  for (Tap* tap : taps_of(problem)) {
    if (tap->array) tap->index.strides.at(place) = 0;
  }
  const std::vector<LinearIndex*> indices = indices_of(problem);
  return std::any_of(indices.begin(), indices.end(),
                     [&](const LinearIndex* index) { return index->strides.at(place) != 0; });
}

}  // namespace ringlet::runtime
