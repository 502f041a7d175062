#pragma once

#include <string>

#include "ir/kernel.hpp"

namespace ringlet::emit {

// A module for sm_50 and later with one entry, named as the kernel. Its parameters are a pointer to
// element 0 of each bound buffer, then the kernel's own. Shared memory is dynamic: launch it with
// `ir::shared_bytes(kernel)`.
std::string to_ptx(const ir::Kernel& kernel);

}  // namespace ringlet::emit
