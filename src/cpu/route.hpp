// The way of a chunk of items from one array to another: one axis after another and, in a filter,
// back again.
#pragma once

#include <optional>
#include <vector>

#include "cpu/axis.hpp"
#include "cpu/direct/axis.hpp"
#include "cpu/places.hpp"

namespace ringlet::cpu {

// With the strides of the problem's own input and output.
Loop loop_along(const TransformProblem& problem, const Axis& axis, std::int64_t place_stride);

// The arrays, and what is fused to them. Their entry strides are not set yet.
struct Ends {
  LineStorage in;
  LineStorage out;
};

// Makes `line` the one whose entries they hold, and so no longer a loop.
void take_line(Loop& line, Ends& ends);

// Which of a filter's legs a route takes, and the order of the whole filter's axes.
struct Stretch {
  enum class Side : std::uint8_t { before_turn, from_turn };

  Side side;
  std::vector<std::size_t> order;
};

// The axes in the order in which they are transformed. A filter turns round in the last.
std::vector<std::size_t> ordered_axes(const TransformProblem& problem);

class Route {
 public:
  // The problem's steps, windows and summed axis count only as far as `ends` has them. Its batch
  // tells only how lines lie: there are `items` at most.
  Route(const Kernels& kernels, TransformProblem problem, const Places& places, const Ends& ends,
        std::int64_t items, std::optional<std::int64_t> scratch_cap,
        const std::optional<Stretch>& stretch = {});

  [[nodiscard]] std::int64_t least_scratch() const {
    return items_.least_scratch() + least_for_lines_;
  }
  // The larger side, in the working precision.
  [[nodiscard]] std::int64_t data_bytes() const;
  // The tasks may use `scratch_budget` bytes of scratch from `scratch_offset` on.
  void add_tasks(Tasks& tasks, const Loops& items, std::int64_t scratch_offset,
                 std::int64_t scratch_budget) const;

 private:
  // The transform of all lines along one axis.
  struct Leg {
    std::size_t axis;
    TransformKind kind;
    Axis line;  // With this leg's own padding and cropping.
  };

  // How a leg is done: as direct rows, else as direct columns if its loops allow, else in tiles.
  struct LegPlan {
    direct::AxisJob job;
    FreeEnds free;
    std::shared_ptr<const direct::Line> rows;
    std::optional<AxisPlan> tiles;  // Not made in advance where columns are likely.
  };

  void choose_legs(const std::vector<std::size_t>& order);
  void keep_legs(Stretch::Side side);
  [[nodiscard]] bool is_last(std::size_t leg) const { return leg + 1 == legs_.size(); }
  [[nodiscard]] bool output_may_hold_work() const;
  [[nodiscard]] Storage choose_middle() const;
  [[nodiscard]] std::int64_t extent(std::size_t axis, std::size_t done) const;
  [[nodiscard]] bool may_reuse_input(std::size_t leg) const;
  [[nodiscard]] std::int64_t middle_extent(std::size_t axis) const;
  [[nodiscard]] std::int64_t middle_terms() const;
  [[nodiscard]] std::int64_t item_entries(std::size_t done) const;
  [[nodiscard]] bool side_by_side(const Axis& axis) const;
  [[nodiscard]] Units measure_items(std::int64_t count) const;
  [[nodiscard]] Chunking chunking(std::int64_t scratch_budget) const;
  [[nodiscard]] std::int64_t known_middle_stride(std::size_t axis) const;
  [[nodiscard]] LegPlan describe_leg(std::size_t leg, std::int64_t items) const;
  [[nodiscard]] AxisPlan plan_tiles(const LegPlan& plan) const;
  [[nodiscard]] AxisPlan plan_turn(std::size_t leg, Lines lines) const;
  void plan_leg(std::size_t leg, std::int64_t items, std::optional<std::int64_t> scratch_cap);
  void add_leg(Tasks& tasks, std::size_t leg, Loops lines, std::int64_t scratch_offset,
               std::int64_t scratch_budget) const;
  [[nodiscard]] std::vector<std::int64_t> middle_strides(const Loops& loops) const;
  [[nodiscard]] Ends ends_of(std::size_t leg, Loops& lines) const;
  [[nodiscard]] std::optional<std::size_t> axis_across_planes(std::size_t leg) const;
  void add_legs(Tasks& tasks, const Loops& items, std::int64_t scratch_offset,
                std::int64_t scratch_budget) const;

  const Kernels& kernels_;
  TransformProblem problem_;
  const Places& places_;
  Ends ends_;
  std::vector<Leg> legs_;
  std::size_t summing_leg_ = 0;
  Storage middle_;
  Units items_;
  std::vector<LegPlan> plans_;
  std::int64_t least_for_lines_ = 0;
};

}  // namespace ringlet::cpu
