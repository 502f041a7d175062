// Checks and facts about a finished kernel.
#pragma once

#include <string>

#include "core/profile.hpp"
#include "ir/kernel.hpp"

namespace ringlet::ir {

// Throws an `internal` error that names the first instruction to break a rule of ir/kernel.hpp, or
// the first limit of `profile` that the kernel exceeds.
void verify(const Kernel& kernel, const DeviceProfile& profile);

// Of all shared buffers, each rounded up to 16 bytes.
std::int64_t shared_bytes(const Kernel& kernel);

// A listing for people to read.
std::string print(const Kernel& kernel);

}  // namespace ringlet::ir
