// Searches a draft's tile shapes and thread counts for the cheapest.
#pragma once

#include <vector>

#include "core/profile.hpp"
#include "plan/cost.hpp"
#include "plan/draft.hpp"
#include "plan/sweep.hpp"

namespace ringlet::plan {

struct Tiling {
  std::vector<int> shape;
  Resources resources;
  std::vector<Stage> stages;
  Work work;
  double cycles = 0;             // Without a launch.
  bool scattered_loads = false;  // As in TileEstimate.
};

struct TiledDraft {
  Draft draft;
  Tiling tiling;
};

// No tile of this precision holds more values.
std::int64_t tile_capacity(Scalar precision, const DeviceProfile& profile);

// The best `count` or fewer, the cheapest first. None if no tile fits the device.
std::vector<Tiling> best_tilings(const Draft& draft, const DeviceProfile& profile,
                                 std::size_t count = 1);

// What it means for drafts to share a kernel.
struct Sharing {
  double inner_traffic = 1;  // The cost of a byte between two of them, as a share of one in memory.
  double outer_traffic = 1;
  int barriers = 0;  // What the waits around each draft come to.
  int least_threads = 1;
  int resting_length = 0;  // Complex values that rest in the exchanges' shared memory between them.

  [[nodiscard]] double weight(const Traffic& traffic, bool outer) const;
};

// A tiling for each draft, all with the same resources: the choice of this rank, or the last if
// there are fewer. None if nothing fits.
std::vector<Tiling> joint_tilings(const std::vector<Draft>& drafts, const Sharing& sharing,
                                  const DeviceProfile& profile, std::size_t rank = 0);

}  // namespace ringlet::plan
