// What a planner makes of `Options::variant` and `Options::alternative`.
#pragma once

#include "plan/schedule.hpp"

namespace ringlet::plan {

// Which passes share a kernel: those that the cost model favours, none, or all that can in one way.
enum class Joints : std::uint8_t { by_cost, none, chains, clusters };
inline constexpr int joints_count = 4;

inline Joints joints_of(const Options& options) {
  return static_cast<Joints>(options.variant % joints_count);
}

// The rank of each tiling among its runners-up.
inline std::size_t rank_of(const Options& options) {
  return options.alternative + options.variant / joints_count;
}

}  // namespace ringlet::plan
