#include <gtest/gtest.h>

#include <algorithm>

#include "ir/analysis.hpp"
#include "ir/builder.hpp"
#include "ringlet/error.hpp"

namespace ringlet::ir {
namespace {

std::string objection(const Kernel& kernel, const DeviceProfile& profile) {
  try {
    verify(kernel, profile);
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::internal);
    return error.what();
  }
  return "";
}

Instruction& first(Kernel& kernel, Op op) {
  return *std::find_if(kernel.code.begin(), kernel.code.end(),
                       [&](const Instruction& instruction) { return instruction.op == op; });
}

class Verifier : public ::testing::Test {
 protected:
  void put(Value value) { builder.store(output, thread, 0, {&value, 1}); }
  void expect_refusal(const Kernel& kernel, const char* words) const {
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, words, objection(kernel, profile));
  }
  void expect_refusal(const char* words) { expect_refusal(builder.finish(), words); }

  DeviceProfile profile;
  Builder builder{"test", 64};
  BufferId input = builder.add_buffer({"input", Space::read_only, Scalar::u32, 2});
  BufferId output = builder.add_buffer({"output", Space::writable, Scalar::u32});
  Value thread = builder.thread_index();
  Value group = builder.group_index();
};

TEST_F(Verifier, AcceptsBarriersUnderUniformLoadsAndLocals) {
  const LocalId counter = builder.add_local(group);
  builder.loop([&] {
    builder.break_if(builder.read(counter) > builder.load(input, group)[1]);
    builder.when(thread < 3, [&] { put(thread); });
    builder.when(group < 3, [&] { builder.barrier(); });
    builder.write(counter, builder.read(counter) + 1);
  });
  builder.loop([&] { builder.break_if(thread < 64); });
  builder.barrier();
  EXPECT_EQ(objection(builder.finish(), profile), "");
}

TEST_F(Verifier, RefusesABarrierUnderAVaryingLoad) {
  builder.when(
      builder.load(input, thread)[0] < 3, [] {}, [&] { builder.barrier(); });
  expect_refusal("(barrier): it should stand in uniform control flow");
}

TEST_F(Verifier, RefusesABarrierBeforeAVaryingBreak) {
  builder.loop([&] {
    builder.barrier();
    builder.break_if(thread < 3);
  });
  expect_refusal("uniform control flow");
}

TEST_F(Verifier, FollowsALocalAroundALoop) {
  const LocalId done = builder.add_local(thread.like(0));
  builder.loop([&] {
    builder.break_if(builder.read(done) > 0);
    builder.barrier();
    builder.when(thread < 3, [&] { builder.write(done, thread.like(1)); });
  });
  expect_refusal("uniform control flow");
}

TEST_F(Verifier, RefusesShufflesThatDivergeOrReachTooFar) {
  builder.when(thread < 3, [&] { put(builder.shuffle_xor(thread, 4)); });
  const Kernel kernel = builder.finish();
  expect_refusal(kernel, "runs of 1 threads");
  profile.shuffle_width = 4;
  expect_refusal(kernel, "runs of 4 threads");
  profile.shuffle_width = 128;
  expect_refusal(kernel, "runs of 128 threads");
  profile.shuffle_width = 8;
  expect_refusal(kernel, "uniform control flow");
}

TEST_F(Verifier, RefusesAValueOutsideItsScope) {
  Value inner;
  builder.when(
      thread < 3, [&] { inner = thread + 1; }, [&] { put(inner); });
  expect_refusal("operand 1 is not visible");
}

TEST_F(Verifier, RefusesALocalOutsideItsScope) {
  LocalId local;
  builder.when(thread < 3, [&] { local = builder.add_local(thread); });
  put(builder.read(local));
  expect_refusal("may not have been written");
}

TEST_F(Verifier, RefusesMixedTypes) {
  put(thread + convert(thread, Type::f32));
  expect_refusal("operand 1 should be u32");
}

TEST_F(Verifier, RefusesAFloatOperationOnIntegers) {
  put(sqrt(thread));
  expect_refusal("does not apply to u32");
}

TEST_F(Verifier, RefusesAStoreToAReadOnlyBuffer) {
  builder.store(input, thread, 0, std::array{thread, thread});
  expect_refusal("can only be read");
}

TEST_F(Verifier, RefusesMisuseOfLanes) {
  put(builder.load(input, thread)[1]);
  const Kernel sound = builder.finish();
  Kernel kernel = sound;
  first(kernel, Op::lane).immediate = 2;
  expect_refusal(kernel, "no such lane");
  kernel = sound;
  first(kernel, Op::store).operands[1] = first(kernel, Op::lane).operands[0];
  expect_refusal(kernel, "several lanes");
  kernel = sound;
  kernel.buffers[output.index].lanes = 4;
  expect_refusal(kernel, "should have 5 operands");
}

TEST_F(Verifier, RefusesUnsoundNesting) {
  builder.loop([&] { builder.break_if(group < 3); });
  const Kernel sound = builder.finish();
  Kernel kernel = sound;
  first(kernel, Op::end_loop).op = Op::end_if;
  expect_refusal(kernel, "matches no if");
  kernel.code.pop_back();
  expect_refusal(kernel, "never closed");
  kernel = sound;
  first(kernel, Op::break_if) = {.op = Op::barrier};
  expect_refusal(kernel, "never ends");
}

TEST_F(Verifier, RefusesABreakInsideAnIf) {
  builder.loop([&] { builder.when(thread < 3, [&] { builder.break_if(group < 3); }); });
  expect_refusal("directly in a loop");
}

TEST_F(Verifier, HoldsAKernelToTheProfile) {
  builder.add_buffer({"odd", Space::shared, Scalar::f32, 1, 5});
  builder.add_buffer({"tile", Space::shared, Scalar::f32, 2, 100});
  for (int i = 0; i < 15; ++i) builder.add_parameter("unused", Type::u32);
  put(convert(convert(convert(thread, Type::u64), Type::f64), Type::u32));
  const Kernel kernel = builder.finish();
  profile = {.max_threads = 63, .max_shared_bytes = 831, .max_buffers = 1};
  expect_refusal(kernel, "64 threads");
  ++profile.max_threads;
  expect_refusal(kernel, "832 bytes of shared memory");
  ++profile.max_shared_bytes;
  expect_refusal(kernel, "2 buffers");
  ++profile.max_buffers;
  expect_refusal(kernel, "136 bytes of push constants");
  profile.format = CodeFormat::ptx;
  expect_refusal(kernel, "no u64");
  profile.int64 = true;
  expect_refusal(kernel, "no f64");
  profile.float64 = true;
  EXPECT_EQ(objection(kernel, profile), "");
}

TEST(Printer, ListsAKernel) {
  Builder builder("halve", 32);
  const BufferId data = builder.add_buffer({"data", Space::writable, Scalar::f32});
  const Value count = builder.add_parameter("count", Type::u32);
  const Value thread = builder.thread_index();
  builder.when(thread < count, [&] {
    builder.store(data, thread, 0, std::array{builder.load(data, thread, 32)[0] * 0.5});
  });
  EXPECT_EQ(print(builder.finish()), R"(kernel halve: 32 threads, 1 resident
  writable data: f32x1[]
  parameter count: u32
  %0: u32 = parameter count
  %1: u32 = thread_index
  %2: boolean = less %1, %0
  if %2
    %4: f32 = load data[%1 + 32]
    %6: f32 = multiply %4, 0.5
    store data[%1], %6
  end_if
)");
}

}  // namespace
}  // namespace ringlet::ir
