#pragma once

#include <variant>

#include "plan/joint_pass.hpp"
#include "plan/registration_pass.hpp"
#include "plan/schedule.hpp"
#include "plan/sort_pass.hpp"
#include "plan/sweep.hpp"

namespace ringlet::plan {

struct Pass {
  std::variant<Sweep, RegistrationOnChip, RegistrationSweep, RegistrationUpdate, Cluster, Chain,
               ClearCounters, SortPass>
      kernel;
};

}  // namespace ringlet::plan
