// Executes a schedule on host memory, through the kernel generator and the interpreter.
#pragma once

#include <cstddef>
#include <span>

#include "plan/schedule.hpp"
#include "support/interpreter.hpp"

namespace ringlet::testing {

// Verifies each kernel for `profile`. Beside the interpreter's objections, it throws a KernelFault
// at a launch beyond the profile's limits, a binding beyond its argument, a writable binding that
// overlaps another unless both are coherent, and a read of scratch that nothing has written.
//
// The statistics' traffic is for each argument, then for the scratch, then for all tables.
Statistics interpret(const plan::Schedule& schedule, const DeviceProfile& profile,
                     std::span<const std::span<std::byte>> arguments, Order order = Order::forward);

}  // namespace ringlet::testing
