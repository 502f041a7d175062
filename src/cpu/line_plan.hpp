// The passes that transform one line, whatever its place in memory.
#pragma once

#include <memory>
#include <optional>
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

// Where a filter turns round: the spectrum step changes the tile as `spectrum` sees it, and then
// more steps begin the way back.
struct Turn {
  TileView spectrum;
  std::shared_ptr<const TileSteps> steps;
};

struct LinePass {
  TileView load;
  std::shared_ptr<const TileSteps> steps;
  TileView store;
  std::optional<Turn> turn;
};

// Which of a line's own ends may hold it between passes: they have the working precision, lie
// apart, and hold nothing else that is needed. A free input also has room for its padding.
struct FreeEnds {
  bool input = false;
  bool output = false;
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
// The last pass of the first transform and the first pass of the second are one, with a turn.
LinePlan plan_filter(const Kernels& kernels, const Reduction& forward, const Reduction& backward,
                     Lines lines);
// No transform at all, with neighbouring entries in the lanes.
LinePass plan_copy(const Kernels& kernels, std::int64_t length, double scale);

}  // namespace ringlet::cpu
