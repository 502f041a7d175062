#pragma once

#include <string>

#include "ir/kernel.hpp"

namespace ringlet::emit {

// A module with one entry, named as the kernel. Its parameters are a pointer to element 0 of each
// bound buffer, then the kernel's own. Shared memory is dynamic: launch it with
// `ir::shared_bytes(kernel)`. `code_level` is DeviceProfile's; the oldest is sm_50.
std::string to_ptx(const ir::Kernel& kernel, int code_level = 90);

}  // namespace ringlet::emit
