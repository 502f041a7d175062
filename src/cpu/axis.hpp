// The transform of every line along one axis.
#pragma once

#include "cpu/chunks.hpp"
#include "cpu/line_plan.hpp"
#include "cpu/transfer.hpp"

namespace ringlet::cpu {

class AxisPlan {
 public:
  // A filter sums `terms` lines into one where it turns.
  AxisPlan(const Kernels& kernels, LinePlan plan, Lines lines, std::int64_t terms);

  [[nodiscard]] std::int64_t least_scratch() const { return units(1).least_scratch(); }

  // The tasks may use `scratch_budget` bytes of scratch from `scratch_offset` on.
  void add_tasks(Tasks& tasks, const LineStorage& in, const LineStorage& out, const Loops& lines,
                 std::int64_t scratch_offset, std::int64_t scratch_budget) const;

 private:
  [[nodiscard]] Storage room() const;
  [[nodiscard]] Units units(std::int64_t lines) const;
  void add_passes(Tasks& tasks, const LineStorage& in, const LineStorage& out,
                  const Loops& lines) const;

  const Kernels* kernels_;
  LinePlan plan_;
  std::int64_t terms_;
  std::int64_t own_room_;
  bool side_by_side_;
  bool needs_room_;
};

}  // namespace ringlet::cpu
