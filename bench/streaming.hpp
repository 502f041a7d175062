// Shows how much a job on host arrays gains by overlapping its copies and its kernels.
#pragma once

#include "bench/benchmark.hpp"

namespace ringlet::bench {

// Times each job on a device with room for a quarter of its arrays, and beside it an upload, a run
// and a download of the whole arrays in turn. Throws if their results differ.
void run_streaming(const Settings& settings);

}  // namespace ringlet::bench
