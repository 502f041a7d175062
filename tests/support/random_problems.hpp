// Seeded problems that use every field of TransformProblem, for `check_problem`.
#pragma once

#include <cstdint>
#include <string>

#include "core/problem.hpp"

namespace ringlet::testing {

struct ProblemLimits {
  std::int64_t largest_length = 64;
  // Over all axes, the batch and the summed axis. One long line may exceed it.
  std::int64_t largest_points = 4096;
  bool float64 = true;
};

TransformProblem random_problem(std::uint64_t seed, const ProblemLimits& limits = {});

// For the message of a failed test.
std::string describe(const TransformProblem& problem);

}  // namespace ringlet::testing
