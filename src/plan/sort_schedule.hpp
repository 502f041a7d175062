#pragma once

#include "core/sort_problem.hpp"
#include "plan/schedule.hpp"

namespace ringlet::plan {

// A pure function. It throws `unsupported`, with the reason, if the device cannot do the job.
Schedule schedule(const SortProblem& problem, const DeviceProfile& profile,
                  const Options& options = {});

}  // namespace ringlet::plan
