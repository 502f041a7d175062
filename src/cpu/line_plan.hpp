// The passes that transform one line, whatever its place in memory.
#pragma once

#include <memory>
#include <vector>

#include "cpu/split.hpp"
#include "cpu/tile_steps.hpp"

namespace ringlet::cpu {

// A tile's row r at position p holds the element `p · position_step + r · row_step` of `map`.
struct Window {
  LineMap map;
  std::int64_t position_step = 0;
  std::int64_t row_step = 1;
  std::int64_t rows = 0;
  bool real = false;  // Real rows.
};

struct LinePass {
  Window load;
  std::shared_ptr<const TileSteps> steps;
  Window store;
};

// The first pass loads the line and the last stores its result. In between it lies in a work line.
struct LinePlan {
  std::vector<LinePass> passes;
  std::int64_t work_entries = 0;
  Form work_form = Form::interleaved;
  bool output_can_be_work = false;  // If it has the working precision and is not the input.
};

LinePlan plan_line(const Kernels& kernels, const Reduction& line, Lines lines);

}  // namespace ringlet::cpu
