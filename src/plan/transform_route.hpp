#pragma once

#include "plan/route_search.hpp"

namespace ringlet::plan {

// A problem's arrays. Their axes are the problem's, then the batch's, then the summed one.
Leg arrays_of(const TransformProblem& problem);

// The cheapest sweeps that transform some of a problem's axes, between given arrays. Of the
// problem, which is no filter, only the kind and the axes' lengths and crops count.
Choice transform_route(const TransformProblem& problem, const std::vector<int>& axes,
                       const Leg& whole, std::optional<double> scale, const RouteSearch& search);

// The same for all axes and the problem's scale. Throws if there is no route.
Route transform_route(const TransformProblem& problem, const Leg& whole,
                      const DeviceProfile& profile);

// The same for a filter, between `arrays_of` it.
Choice filter_route(const TransformProblem& problem, const Leg& whole, const RouteSearch& search);

// How many arrays its step reads.
int tapped_arrays(const Edge& edge);

std::vector<int> all_axes(const TransformProblem& problem);

}  // namespace ringlet::plan
