#include "support/cooperating_kernels.hpp"

namespace ringlet::testing {

using ir::BufferId;
using ir::Op;
using ir::Value;

void add_relay(ir::Builder& builder, BufferId counters, BufferId data) {
  const BufferId passed = builder.add_buffer({"ticket", ir::Space::shared, Scalar::u32, 1, 1});
  const Value thread = builder.thread_index();
  const Value zero = thread.like(0);
  builder.when(thread < 1, [&] {
    const Value ticket = builder.atomic(Op::atomic_add, counters, zero, 0, zero + 1);
    builder.store(passed, zero, 0, {&ticket, 1});
    builder.loop([&] {
      builder.break_if(equal(builder.load(counters, zero, 1)[0], ticket));
      builder.effect(Op::pause);
    });
    builder.effect(Op::fence);
  });
  builder.barrier(true);
  const Value ticket = builder.load(passed, zero)[0];
  const Value row = ticket * builder.threads();
  const Value sum = builder.load(data, row - thread, builder.threads() - 1)[0] + ticket;
  builder.store(data, row + thread, builder.threads(), {&sum, 1});
  builder.when(ticket < 1e6, [&] { builder.barrier(true); });
  builder.when(thread < 1, [&] {
    builder.effect(Op::fence);
    builder.atomic(Op::atomic_add, counters, zero, 1, zero + 1);
  });
}

void add_ring(ir::Builder& builder, int cluster, BufferId input, BufferId output) {
  builder.set_cluster(cluster);
  const BufferId tile =
      builder.add_buffer({"tile", ir::Space::shared, Scalar::u32, 1, builder.threads()});
  const Value thread = builder.thread_index();
  const Value item = builder.group_index() * builder.threads() + thread;
  const auto peer = [&](int step) { return (builder.group_index() + step) % cluster; };
  const auto meet = [&](int unordered = 0) {
    builder.copy({.op = Op::cluster_arrive, .immediate = unordered});
    builder.effect(Op::cluster_wait);
  };
  meet(1);
  builder.store(tile, thread, 0, builder.load(input, item), peer(1));
  meet();
  builder.atomic(Op::atomic_add, tile, thread / 2, 0, item, peer(2));
  meet();
  builder.store(output, item, 0, builder.load(tile, thread, 0, peer(cluster - 1)));
  meet();
}

}  // namespace ringlet::testing
