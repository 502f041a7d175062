#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/kernel.hpp"

namespace ringlet::emit {

// A Vulkan 1.1 compute module with the entry point "main". Bound buffer n is storage buffer n of
// set 0. It needs no optional feature, but for shaderFloat64, shaderInt64 and subgroup operations
// where the kernel itself uses them. Narrow scalars are reached through 32-bit words, so their
// bindings must span whole words.
//
// Push constants take 8 bytes each, a 32-bit one in the first 4: for each bound buffer the index of
// its element 0 from the start of the binding (u32), then the kernel's parameters.
std::vector<std::uint32_t> to_spirv(const ir::Kernel& kernel);

// A listing for people to read, one instruction a line.
std::string list_spirv(const std::vector<std::uint32_t>& words);

}  // namespace ringlet::emit
