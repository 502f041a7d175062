// The passes that transform one line, whatever its place in memory.
#pragma once

#include <memory>
#include <vector>

#include "cpu/split.hpp"
#include "cpu/tile_steps.hpp"

namespace ringlet::cpu {

// A tile's row r at position p holds the element `p · position_step + r · row_step` of `map`.
struct TileView {
  LineMap map;
  std::int64_t position_step = 0;
  std::int64_t row_step = 1;
  std::int64_t rows = 0;
  bool real = false;  // Real rows.
};

struct LinePass {
  TileView load;
  std::shared_ptr<const TileSteps> steps;
  TileView store;
};

// Which of a line's own ends may hold it between passes: they have the working precision, lie
// apart, and hold nothing else that is needed. A free input also has room for its padding.
struct FreeEnds {
  bool input = false;
  bool output = false;
  bool even_if_slower = false;
};

enum class WorkPlace : std::uint8_t { room, input, output };

// The first pass loads the line and the last stores its result. In between it lies in a work line.
struct LinePlan {
  std::vector<LinePass> passes;
  WorkPlace work_place = WorkPlace::room;
  std::int64_t work_entries = 0;
  Form work_form = Form::interleaved;
};

LinePlan plan_line(const Kernels& kernels, const Reduction& line, Lines lines, FreeEnds free);

}  // namespace ringlet::cpu
