// The interpreter and the verifier on workgroups that wait for each other or share memory.
#include <gtest/gtest.h>

#include <numeric>

#include "ir/analysis.hpp"
#include "ringlet/error.hpp"
#include "support/cooperating_kernels.hpp"
#include "support/interpreter.hpp"

namespace ringlet::testing {
namespace {

using ir::BufferId;
using ir::Kernel;
using ir::Op;
using ir::Space;
using ir::Use;
using ir::Value;
using ::testing::IsSubstring;

constexpr std::array orders{Order::forward, Order::reverse, Order::shuffled, Order::interleaved};
constexpr std::uint32_t groups = 8;

// With the instruction's occurrence of this number made one that does nothing.
Kernel without(Kernel kernel, Op op, int occurrence) {
  for (ir::Instruction& instruction : kernel.code) {
    if (instruction.op == op && occurrence-- == 0) instruction = {Op::constant, ir::Type::u32};
  }
  return kernel;
}

class Cooperation : public ::testing::Test {
 protected:
  Kernel relay(Use use = Use::coherent) {
    const BufferId counters = bound(Use::atomic);
    add_relay(builder, counters, bound(use));
    return builder.finish();
  }
  BufferId bound(Use use) {
    return builder.add_buffer({"data", Space::writable, Scalar::u32, 1, 0, use});
  }

  std::string objection(const Kernel& kernel, Order order = Order::forward) {
    std::fill(first.begin(), first.end(), 0);
    std::iota(second.begin(), second.end(), 0);
    const std::array bindings{bind_whole(first), bind_whole(second)};
    try {
      interpret(kernel, groups, std::span(bindings).first(ir::bound_buffers(kernel)), {},
                {order, 8});
    } catch (const KernelFault& fault) {
      return fault.what();
    }
    return "";
  }

  ir::Builder builder{"test", 64};
  Value thread = builder.thread_index();
  Value zero = thread.like(0);
  std::vector<std::uint32_t> first = std::vector<std::uint32_t>(1024);
  std::vector<std::uint32_t> second = first;
};

TEST_F(Cooperation, TicketsAndFencesPassDataInEveryOrder) {
  const Kernel kernel = relay();
  ir::verify(kernel, named_profile("hopper-vulkan"));
  EXPECT_THROW(ir::verify(kernel, {}), Error);
  for (const Order order : orders) {
    EXPECT_EQ(objection(kernel, order), "");
    EXPECT_EQ(second[groups * 64 + 5], 5 + groups * (groups - 1) / 2);
  }
}

TEST_F(Cooperation, EveryFenceAndBarrierOfTheProtocolIsNeeded) {
  const Kernel kernel = relay();
  for (const Op op : {Op::fence, Op::barrier}) {
    for (const int occurrence : {0, 1}) {
      EXPECT_PRED_FORMAT2(IsSubstring, "races", objection(without(kernel, op, occurrence)));
    }
  }
}

TEST_F(Cooperation, FencesOrderOnlyCoherentBuffers) {
  EXPECT_PRED_FORMAT2(IsSubstring, "another group's write", objection(relay(Use::plain)));
}

TEST_F(Cooperation, InterleavingShowsAMissingWait) {
  Kernel kernel = relay();
  for (ir::Instruction& instruction : kernel.code) {
    if (instruction.op == Op::equal) instruction.op = Op::less_equal;
  }
  EXPECT_EQ(objection(kernel), "");
  EXPECT_PRED_FORMAT2(IsSubstring, "races", objection(kernel, Order::interleaved));
}

TEST_F(Cooperation, WaitingForAGroupThatHasNotStartedNeverEnds) {
  const BufferId done = bound(Use::atomic);
  builder.loop([&] {
    builder.break_if(equal(builder.load(done, zero)[0], builder.group_index() * 64));
    builder.effect(Op::pause);
  });
  builder.atomic(Op::atomic_add, done, zero, 0, zero + 1);
  const Kernel kernel = builder.finish();
  EXPECT_EQ(objection(kernel), "");
  EXPECT_PRED_FORMAT2(IsSubstring, "waits for ever", objection(kernel, Order::reverse));
}

TEST_F(Cooperation, EveryBarrierOfAClusterIsNeeded) {
  const BufferId output = bound(Use::plain);
  add_ring(builder, 4, bound(Use::plain), output);
  const Kernel kernel = builder.finish();
  ir::verify(kernel, named_profile("hopper-cuda"));
  EXPECT_THROW(ir::verify(kernel, named_profile("hopper-vulkan")), Error);
  for (const Order order : orders) {
    EXPECT_EQ(objection(kernel, order), "");
    EXPECT_EQ(first[40], 2 * 64 + 40);
    for (int barrier = 0; barrier < 4; ++barrier) {
      EXPECT_NE(objection(without(without(kernel, Op::cluster_arrive, barrier), Op::cluster_wait,
                                  barrier),
                          order),
                "");
    }
  }
  EXPECT_PRED_FORMAT2(IsSubstring, "in turn", objection(without(kernel, Op::cluster_arrive, 0)));
}

TEST_F(Cooperation, ASubgroupBarrierOrdersOnlyItsSubgroup) {
  const BufferId tile = builder.add_buffer({"tile", Space::shared, Scalar::u32, 1, 64});
  const BufferId output = bound(Use::atomic);
  builder.store(tile, thread, 0, {&thread, 1});
  builder.effect(Op::subgroup_barrier);
  builder.store(output, thread, 0, builder.load(tile, thread ^ 7));
  Kernel kernel = builder.finish();
  EXPECT_EQ(objection(kernel), "");
  EXPECT_PRED_FORMAT2(IsSubstring, "races", objection(without(kernel, Op::subgroup_barrier, 0)));
  for (ir::Instruction& instruction : kernel.code) {
    if (instruction.immediate == 7) instruction.immediate = 8;
  }
  EXPECT_PRED_FORMAT2(IsSubstring, "races", objection(kernel));
}

TEST_F(Cooperation, AnAtomicRacesWithAPlainLoadAndIsNotUniform) {
  const BufferId tile = builder.add_buffer({"tile", Space::shared, Scalar::u32, 1, 64});
  builder.store(tile, thread, 0, {&thread, 1});
  builder.barrier();
  builder.when(builder.atomic(Op::atomic_add, tile, zero, 0, zero) < 1, [&] { builder.barrier(); });
  builder.store(bound(Use::atomic), thread, 0, builder.load(tile, zero));
  const Kernel kernel = builder.finish();
  EXPECT_THROW(ir::verify(kernel, {}), Error);
  EXPECT_EQ(objection(kernel), "");
  EXPECT_PRED_FORMAT2(IsSubstring, "an atomic access", objection(without(kernel, Op::barrier, 1)));
}

}  // namespace
}  // namespace ringlet::testing
