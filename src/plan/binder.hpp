// Turns a tiled draft into a kernel's description, and the buffers and arguments of its launch.
#pragma once

#include "plan/schedule.hpp"
#include "plan/tiling.hpp"

namespace ringlet::plan {

// Buffers and launch arguments together, as many as fit in Vulkan's 128 bytes of push constants.
inline constexpr std::size_t max_launch_slots = 16;

// One launch of all the workgroups, whatever the device's limit on them.
struct Binder {
  // `start` is the first position of this chunk of the batch along each axis, or empty for zeros.
  Binder(const TiledDraft& step, const DeviceProfile& profile, bool aligned,
         const std::vector<std::int64_t>& start = {});

  // Whether the device can bind so many buffers.
  [[nodiscard]] bool fits(const DeviceProfile& profile) const;

  Sweep sweep;
  Launch launch;
  std::int64_t groups = 1;
};

}  // namespace ringlet::plan
