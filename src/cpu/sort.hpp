#pragma once

#include <memory>

#include "core/sort_problem.hpp"
#include "cpu/job.hpp"

namespace ringlet::cpu {

// With bad offsets, the job does nothing.
std::unique_ptr<Job> plan(const SortProblem& problem, const Options& options);

}  // namespace ringlet::cpu
