// `ringlet bench`: one job's times on one device. bench/ has the comparisons with other libraries.
#pragma once

#include <functional>

#include "ringlet/plan.hpp"

namespace ringlet::cli {

// On random input. Throws unless the result agrees with the CPU's.
void time_job(const std::function<Plan(const Device&)>& make_plan, const Device& device);

}  // namespace ringlet::cli
