// The shape of a reduction across a workgroup, which the planner and the kernels must agree on.
#pragma once

#include "core/numbers.hpp"
#include "core/profile.hpp"

namespace ringlet::plan {

// After the shuffles, partial results meet in shared memory so many at a time.
inline constexpr int reduction_fan_in = 8;

// How many threads combine their values by shuffles first.
inline int shuffled_threads(int threads, const DeviceProfile& profile) {
  return threads % profile.shuffle_width == 0 ? profile.shuffle_width : 1;
}

// The words of shared memory for each reduced value.
inline int reduction_slots(int threads, const DeviceProfile& profile) {
  int partials = threads / shuffled_threads(threads, profile);
  int slots = partials;
  while (partials > reduction_fan_in) {
    partials = static_cast<int>(divide_up(partials, reduction_fan_in));
    slots += partials;
  }
  return slots;
}

}  // namespace ringlet::plan
