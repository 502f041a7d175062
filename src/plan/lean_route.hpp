// Keeps a lone item's scratch within the size of the data, at the price of reading it repeatedly.
#pragma once

#include "plan/route_search.hpp"

namespace ringlet::plan {

// The larger of a problem's input and output, in the precision of its arithmetic.
std::int64_t working_bytes(const TransformProblem& problem);

// `plain`, unless that has more than `scratch_limit` and the problem, which has no batch, is a
// transform with smooth periods.
Route lean_route(const TransformProblem& problem, const Leg& whole, const Route& plain,
                 std::int64_t scratch_limit, const DeviceProfile& profile);

}  // namespace ringlet::plan
