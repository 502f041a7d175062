// Puts a tile's records in the order of one digit, keeping the order of equal ones.
#pragma once

#include "kernels/sort_frame.hpp"

namespace ringlet::kernels {

// Sums over the first `active` threads of a workgroup.
class SortScan {
 public:
  SortScan(SortFrame& frame, int active);

  // The sum of the earlier threads' values. A barrier must come before the next call.
  ir::Value before(ir::Value value);

 private:
  ir::Value sum_in_team(ir::Value value);

  SortFrame& frame_;
  int active_;
  int team_;
  ir::BufferId sums_;
};

// A tile's records in shared memory, or some words of each.
class SortShelf {
 public:
  SortShelf(SortFrame& frame, int words);

  void write(const SortWords& record, ir::Value index, int offset = 0,
             std::optional<ir::Value> peer = {});
  SortWords read(ir::Value index, int offset = 0);

 private:
  ir::Builder& builder_;
  std::vector<ir::BufferId> parts_;  // Each holds two words of a record, or its last.
};

// A thread's items lie a team apart. The steps are `count`, `set_starts` and `rank`, and a barrier
// must come before the next `count`.
class SortRanking {
 public:
  explicit SortRanking(SortFrame& frame);

  // Of each item, in a tile that starts at `begin` and has `keys` keys, or is full.
  std::vector<SortPlace> places(ir::Value begin, std::optional<ir::Value> keys);

  // Missing keys get the last digit, so that they stay at the end.
  SortWords digits_of(const std::vector<SortWords>& records, const std::vector<SortPlace>& places,
                      ir::Value place);
  // Gives how many keys have each of this thread's digits.
  SortWords count(const SortWords& digits);
  // Where the first key with each of this thread's digits goes, in the tiles of the cluster.
  void set_starts(const SortWords& starts);
  // Tells `ranked` where each item goes.
  void rank(const SortWords& digits, const std::function<void(int, ir::Value)>& ranked);

  // Calls `visit` with each of this thread's digits, if it has any, and its number among them.
  void each_digit(const std::function<void(ir::Value, int)>& visit);
  // Likewise, and gives the results, or zeros.
  SortWords per_digit(const std::function<ir::Value(ir::Value, int)>& make);
  // For each of this thread's digits, the sum over all lower ones. As `SortScan::before`.
  SortWords before(const SortWords& counts);

 private:
  ir::Value owns_digits();
  [[nodiscard]] ir::Value counter_of(ir::Value digit) const;
  void team_barrier();
  ir::Value peers_by_ballots(ir::Value digit);

  SortFrame& frame_;
  ir::Builder& builder_;
  const plan::SortTile& tile_;
  ir::Value lane_;
  ir::Value first_item_;
  ir::Value team_counters_;
  ir::BufferId counters_;
  ir::BufferId
      peers_;  // Without ballots: for each counter, the team's threads that have its digit.
  SortScan scan_;
};

}  // namespace ringlet::kernels
