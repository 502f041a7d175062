// Tilings for several drafts that share one kernel.
#pragma once

#include "plan/tiling.hpp"

namespace ringlet::plan {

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
