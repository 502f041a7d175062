// The door for registration: a pure function that refuses a bad specification, and otherwise
// establishes every invariant of core/registration_problem.hpp.
#pragma once

#include <vector>

#include "core/registration_problem.hpp"
#include "ringlet/registration.hpp"

namespace ringlet::detail {

struct CheckedRegistration {
  std::vector<Argument> arguments;
  std::vector<RegistrationProblem> problems;  // One, or none for an empty batch.
  Shape steps;                                // Between windows, if there are any.
};

CheckedRegistration check_registration(const RegistrationSpec& spec);

}  // namespace ringlet::detail
