#pragma once

#include "plan/route.hpp"
#include "plan/strategies.hpp"

namespace ringlet::plan {

// The cheapest sweeps for a whole problem, whatever its size. If `frugal`, the least scratch comes
// before speed.
Route transform_route(const TransformProblem& problem, const DeviceProfile& profile,
                      bool frugal = false);

// The same between given arrays, whose axes are the problem's and then the batch's. Of the problem
// only the kind, the precision, the axes' lengths and the scale count.
Route transform_route(const TransformProblem& problem, const Leg& whole,
                      const DeviceProfile& profile);

}  // namespace ringlet::plan
