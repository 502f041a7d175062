#pragma once

#include <array>
#include <cstddef>
#include <functional>

#include "bench/cases.hpp"

namespace ringlet::bench {

inline constexpr int warm_ups = 2;
inline constexpr int timed_runs = 9;

using Samples = std::array<double, timed_runs>;

double median(Samples samples);
// The seconds that one call takes.
double clock_once(const std::function<void()>& work);
// The median seconds of a run, by the host's clock. Where that stands in for the device's, short
// runs are started several at a time, so that the wait for the last weighs little.
double time_on_host(Clock clock, const std::function<void()>& start,
                    const std::function<void()>& wait);

// Calls `work` with each number below `count`. It must not throw.
void in_parallel(std::size_t count, int threads, const std::function<void(std::size_t)>& work);

}  // namespace ringlet::bench
