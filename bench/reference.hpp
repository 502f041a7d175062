// The right answer, worked out on the host.
#pragma once

#include <cstddef>

#include "bench/cases.hpp"

namespace ringlet::bench {

// The relative L2 error of `result`, over a sample of the batch with its first and last items.
double sampled_error(const Case& test, std::byte* result);

}  // namespace ringlet::bench
