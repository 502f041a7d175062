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

}  // namespace ringlet::plan
