// Every result that is timed passes one of these. Each throws if the result is wrong.
#pragma once

#include <span>

#include "bench/cases.hpp"

namespace ringlet::bench {

// Takes a transform's relative L2 error, and gives it in units of ε·√(log2 N).
double check_error(const Case& test, double relative_error);

// Takes a row of four floats for each pair, and gives the largest error in pixels.
double check_shifts(const Case& test, std::span<const float> results, double tolerance);

}  // namespace ringlet::bench
