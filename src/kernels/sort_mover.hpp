// One pass over one tile: it sorts the tile by a digit in shared memory, and stores each digit's
// run of keys where it belongs. Then the payloads take the same way.
#pragma once

#include "kernels/sort_ranking.hpp"

namespace ringlet::kernels {

class SortMover {
 public:
  // Gets the counts of this thread's digits, as early as they are known.
  using Publish = std::function<void(const SortWords& counts)>;
  // Where the tile's first key with one of this thread's digits goes. It is asked late.
  using Target = std::function<ir::Value(ir::Value digit, int own, ir::Value count)>;

  SortMover(SortFrame& frame, SortRanking& ranking);

  // The tile starts at `begin`, and has `keys` keys or is full.
  void move(ir::Value run_begin, ir::Value begin, std::optional<ir::Value> keys,
            const Publish& publish, const Target& target);

 private:
  using Store = void (SortFrame::*)(const std::vector<SortWords>&, const std::vector<SortPlace>&);

  void note_run(ir::Value digit, ir::Value target, ir::Value start, ir::Value end);
  std::vector<SortPlace> targets_of_items(std::optional<ir::Value> keys);
  void store_items(Store store, const std::vector<SortPlace>& targets);
  void store_lines(Store store);
  void store_run(Store store, const SortWords& run, ir::Value team, int teams);
  SortPlace target_at(ir::Value position, int offset, ir::Value valid);

  SortFrame& frame_;
  ir::Builder& builder_;
  const plan::SortPass& pass_;
  SortRanking& ranking_;
  SortShelf shelf_;
  // For each digit, its keys' target less their place on the shelf. To store lines: the target of
  // its first key, then that key's place and the count in 16 bits each.
  ir::BufferId runs_;
  ir::BufferId long_runs_;  // Their count, then their digits.
  ir::BufferId place_;
};

}  // namespace ringlet::kernels
