#pragma once

#include <variant>

#include "plan/registration_pass.hpp"
#include "plan/schedule.hpp"
#include "plan/sweep.hpp"

namespace ringlet::plan {

struct Pass {
  std::variant<Sweep, RegistrationOnChip, RegistrationSweep, RegistrationUpdate> kernel;
};

}  // namespace ringlet::plan
