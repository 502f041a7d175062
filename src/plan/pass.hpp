#pragma once

#include <variant>

#include "plan/registration_pass.hpp"
#include "plan/schedule.hpp"
#include "plan/sort_pass.hpp"
#include "plan/sweep.hpp"

namespace ringlet::plan {

struct Pass {
  std::variant<Sweep, RegistrationOnChip, RegistrationSweep, RegistrationUpdate, SortPass> kernel;
};

}  // namespace ringlet::plan
