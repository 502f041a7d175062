// Shapes that nothing was tuned on.
#pragma once

#include <cstdint>
#include <vector>

#include "bench/cases.hpp"

namespace ringlet::bench {

// Each resembles a case of `suite` in class, kind, precision, rank and size, but is none of them.
// The models are spread evenly over the suite, so the classes keep their proportions.
std::vector<Case> random_cases(const std::vector<Case>& suite, int count, std::uint64_t seed);

}  // namespace ringlet::bench
