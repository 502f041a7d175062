// Prints results on the standard output, the same in every locale.
#pragma once

#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "ringlet/registration.hpp"

namespace ringlet::cli {

std::string fixed(double number, int decimals);

void print_registrations(const std::vector<Registration>& results, const RegistrationSpec& spec,
                         Format format);

}  // namespace ringlet::cli
