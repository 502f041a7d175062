// The cost model: how many cycles a kernel takes, from what each of its workgroups must do.
//
// The rates are those of an H100's multiprocessor. Other GPUs differ mostly in scale, and only the
// ranking matters.
#pragma once

#include <cstdint>

#include "core/profile.hpp"

namespace ringlet::plan {

// One workgroup's needs.
struct Work {
  int threads = 1;
  double operations = 0;     // Instructions, summed over its threads, idle or not.
  double shared_cycles = 0;  // Of the path that shared memory and the first cache have in common.
  int barriers = 0;
  int registers = 0;  // For each thread.
  int shared_bytes = 0;
  int most_resident = 32;  // Lower where it shares its kernel with a larger one.
};

// All workgroups' accesses to memory, on one side.
struct Traffic {
  double bytes = 0;
  double run_bytes = 0;    // How much lies together in one tile.
  bool aligned = true;     // Whether runs start on a sector.
  bool scattered = false;  // Whether a cache line is reached in several pieces.
};

inline constexpr double launch_cycles = 7200;
inline constexpr int reserved_shared_bytes = 1024;  // The driver's own, for each workgroup.
inline constexpr int sector_bytes = 32;
inline constexpr int cache_line_bytes = 128;

// How many workgroups fit on a compute unit at once. 0 if even one does not.
int resident_groups(const Work& work, const DeviceProfile& profile);

// Without its launch.
double kernel_cycles(const Work& work, double groups, const Traffic& load, const Traffic& store,
                     const DeviceProfile& profile);

}  // namespace ringlet::plan
