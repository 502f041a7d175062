// Kernels whose workgroups work together, for the tests of the interpreter and of the emitters.
#pragma once

#include "ir/builder.hpp"

namespace ringlet::testing {

// In the order of their tickets, each workgroup reverses row n of `data` into row n + 1, adding n.
// `counters` are two, and start at 0.
void add_relay(ir::Builder& builder, ir::BufferId counters, ir::BufferId data);

// Each workgroup of a cluster stores its input in the next one, adds to what the one after that
// holds, and gives out what the previous one holds.
void add_ring(ir::Builder& builder, int cluster, ir::BufferId input, ir::BufferId output);

}  // namespace ringlet::testing
