// Direct transforms of an axis: the quick way for plain arrays in the working precision, whose
// lines are contiguous or lie side by side.
#pragma once

#include <memory>

#include "cpu/direct/line.hpp"
#include "cpu/split.hpp"
#include "cpu/transfer.hpp"

namespace ringlet::cpu::direct {

// All lines along one axis.
struct AxisJob {
  TransformKind kind = TransformKind::forward;  // No filter.
  Axis axis;
  Reduction reduction;
  Lines lines;
  LineStorage in;  // An entry stride is 0 where it is not known yet, and then not contiguous.
  LineStorage out;
  bool in_place = false;
  std::int64_t array_bytes = 0;  // Of the larger array that it touches, with every chunk.
};

// Null unless the lines are contiguous, and tiles would be slower.
std::shared_ptr<const Line> plan_rows(const Kernels& kernels, const AxisJob& job);
std::int64_t least_scratch(const Line& line, const AxisJob& job);
// `lines` are simplified, here and below.
std::unique_ptr<Task> make_rows_task(std::shared_ptr<const Line> line, const AxisJob& job,
                                     Loops lines, std::int64_t scratch_offset);

// Whether `make_columns_task` is worth asking. If so, tiles would need no scratch either.
bool may_be_columns(const Kernels& kernels, const AxisJob& job);
// Null unless the lines are neighbours on both sides.
std::unique_ptr<Task> make_columns_task(const Kernels& kernels, const AxisJob& job, Loops lines);

// Whether it is a cosine or sine transform whose matrix serves rows and columns alike.
bool suits_matrix(const Kernels& kernels, const AxisJob& job);
Sense sense_of(const AxisJob& job);

}  // namespace ringlet::cpu::direct
