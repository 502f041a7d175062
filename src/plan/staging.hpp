// A phone guarantees four buffers. Where split arrays and steps leave a kernel too few, the input
// or the output gets a pass of its own, to or from a plain array in scratch.
#pragma once

#include <functional>

#include "plan/route_search.hpp"

namespace ringlet::plan {

// The cheapest route that `plan` makes of `whole` with one end or both in scratch.
Choice staged_route(const Leg& whole, const RouteSearch& search,
                    const std::function<Choice(const Leg&)>& plan);

}  // namespace ringlet::plan
