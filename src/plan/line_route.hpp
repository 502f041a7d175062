// The passes for a leg that transforms one axis.
#pragma once

#include "plan/route_search.hpp"

namespace ringlet::plan {

// What a leg's last pass multiplies by: its recipes' gain, and the problem's scale if it ends
// there.
std::optional<double> with_gain(std::optional<double> scale, double gain);

// If the search is frugal and the period smooth, the scratch is no larger than the leg's data. For
// type I, that needs a destination that can hold the unfinished line.
Choice line_route(const TransformProblem& problem, int axis, const Leg& leg,
                  std::optional<double> scale, const RouteSearch& search);

// Reads the source several times, and so needs scratch only up to `scratch_limit`. The destination
// must lie apart from it.
Choice line_route_in_rounds(const TransformProblem& problem, int axis, const Leg& leg,
                            std::optional<double> scale, std::int64_t scratch_limit,
                            const RouteSearch& search);

}  // namespace ringlet::plan
