#include "support/interpreter.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <numeric>

#include "ir/builder.hpp"

namespace ringlet::testing {
namespace {

using ir::BufferId;
using ir::Builder;
using ir::LocalId;
using ir::Space;
using ir::Type;
using ir::Value;

// A kernel of 64 threads over u32 buffers. The input holds 0, 1, 2, …
class Interpreter : public ::testing::Test {
 protected:
  Interpreter() { std::iota(input_values.begin(), input_values.end(), 0); }

  Value get(BufferId buffer, Value index) { return builder.load(buffer, index)[0]; }
  void put(BufferId buffer, Value index, Value value) {
    builder.store(buffer, index, 0, {&value, 1});
  }
  Statistics run(std::uint32_t groups = 1) { return interpret(builder.finish(), groups, bindings); }

  void expect_fault(const std::string& words, std::uint32_t groups = 1) {
    try {
      run(groups);
      ADD_FAILURE() << "no objection, where one should say: " << words;
    } catch (const KernelFault& fault) {
      EXPECT_PRED_FORMAT2(::testing::IsSubstring, words, fault.what());
      EXPECT_PRED_FORMAT2(::testing::IsSubstring, "instruction", fault.what());
    }
  }

  // Reverses the input through `through`, with `between` after the writes.
  void reverse(BufferId through, const std::function<void()>& between) {
    put(through, thread, get(input, thread));
    between();
    put(output, thread + 64, get(through, 63 - thread));
  }

  Builder builder{"test", 64};
  BufferId input = builder.add_buffer({"input", Space::read_only, Scalar::u32});
  BufferId output = builder.add_buffer({"output", Space::writable, Scalar::u32});
  BufferId shared = builder.add_buffer({"tile", Space::shared, Scalar::u32, 1, 2048});
  Value thread = builder.thread_index();
  Value group = builder.group_index();
  std::vector<std::uint32_t> input_values = std::vector<std::uint32_t>(512);
  std::vector<std::uint32_t> output_values = std::vector<std::uint32_t>(512);
  std::vector<HostBinding> bindings{bind_whole(input_values), bind_whole(output_values)};
};

TEST_F(Interpreter, ExchangesThroughSharedMemory) {
  reverse(shared, [&] { builder.barrier(); });
  const Statistics statistics = run();
  for (std::uint32_t i = 0; i < 64; ++i) EXPECT_EQ(output_values[64 + i], 63 - i);
  EXPECT_EQ(statistics.wavefronts, 4);
  EXPECT_EQ(statistics.ideal_wavefronts, 4);
  EXPECT_EQ(statistics.traffic[0].bytes_read, 256);
  EXPECT_EQ(statistics.traffic[1].bytes_written, 256);
  EXPECT_EQ(statistics.total().sectors, 16);
  EXPECT_EQ(statistics.total().ideal_sectors, 16);
}

TEST_F(Interpreter, ObjectsToAMissingBarrier) {
  reverse(shared, [] {});
  expect_fault("races with another thread's write");
}

TEST_F(Interpreter, ObjectsToOverwritingWhatOthersStillRead) {
  reverse(shared, [&] { builder.barrier(); });
  put(shared, thread, thread);
  expect_fault("races with another thread's read");
}

TEST_F(Interpreter, RemembersEveryReaderOfABroadcast) {
  put(shared, thread, thread);
  builder.barrier();
  put(output, thread, get(shared, thread.like(0)));
  builder.when(equal(thread, thread.like(63)), [&] { put(shared, thread.like(0), thread); });
  expect_fault("races with another thread's read");
}

TEST_F(Interpreter, ObjectsToTwoWriters) {
  put(shared, thread / 2, thread);
  expect_fault("races with another thread's write");
}

TEST_F(Interpreter, ForgetsSharedMemoryBetweenGroups) {
  builder.when(group < 1, [&] { put(shared, thread, thread); });
  put(output, group * 64 + thread, get(shared, thread));
  expect_fault("group 1, instruction", 2);
}

TEST_F(Interpreter, ObjectsToUnwrittenSharedMemory) {
  put(output, thread, get(shared, thread));
  expect_fault("unwritten shared memory");
}

TEST_F(Interpreter, APlainBarrierDoesNotOrderBuffers) {
  reverse(output, [&] { builder.barrier(); });
  expect_fault("races with another thread's write");
}

TEST_F(Interpreter, AStrongBarrierOrdersBuffers) {
  reverse(output, [&] { builder.barrier(true); });
  run();
  EXPECT_EQ(output_values[64], 63U);
}

TEST_F(Interpreter, ObjectsToGroupsThatWriteOnePlace) {
  put(output, thread, group);
  builder.barrier(true);
  expect_fault("another group's write", 2);
}

TEST_F(Interpreter, ObjectsToWritingWhatAnotherGroupRead) {
  const Value next = get(output, thread + 64);
  builder.barrier(true);
  put(output, group * 64 + thread, next);
  expect_fault("another group's read", 2);
}

TEST_F(Interpreter, ObjectsToReadingWhatAnotherGroupWrote) {
  put(output, group * 64 + thread, get(output, thread));
  expect_fault("another group's write", 2);
}

TEST_F(Interpreter, ObjectsToWritingUnderAReadOnlyBinding) {
  bindings[0] = bindings[1];
  put(output, thread, get(input, thread));
  expect_fault("read-only binding");
}

TEST_F(Interpreter, ObjectsToReadingAWrittenPlaceAsReadOnly) {
  bindings[0] = bindings[1];
  put(output, thread, thread);
  put(output, thread + 64, get(input, thread));
  expect_fault("read-only binding");
}

TEST_F(Interpreter, CountsIndicesFromTheOriginWithTheirSign) {
  bindings[0].origin = 400;
  put(output, thread, builder.load(input, 0 - thread, 2)[0]);
  run();
  EXPECT_EQ(output_values[63], 100U - 63 + 2);
}

TEST_F(Interpreter, ObjectsBelowTheRange) {
  bindings[0].begin = 4;
  put(output, thread, get(input, thread));
  expect_fault("out of range");
}

TEST_F(Interpreter, ObjectsAboveTheRange) {
  put(shared, thread + 1985, thread);
  expect_fault("thread 63, at byte 8192: it is out of range");
}

TEST_F(Interpreter, ObjectsToMisalignment) {
  bindings[1].origin = 2;
  put(output, thread, thread);
  expect_fault("misaligned");
}

TEST_F(Interpreter, ObjectsToReadingUnwrittenScratch) {
  std::vector<std::uint8_t> written(2048);
  bindings[1].written = written.data();
  put(output, thread, thread);
  builder.barrier(true);
  put(shared, thread, get(output, thread + 1));
  expect_fault("thread 63, at byte 256: it reads bytes that nothing has written");
}

TEST_F(Interpreter, ObjectsToADivergentBarrier) {
  builder.when(thread < 32, [&] { builder.barrier(); });
  expect_fault("only 32 of 64");
}

TEST_F(Interpreter, ObjectsToDivisionByZero) {
  put(output, thread, 7 / thread);
  expect_fault("divided by zero");
}

TEST_F(Interpreter, ObjectsToAFloatThatFitsNoInteger) {
  put(output, thread, convert(convert(thread, Type::f32) - 1, Type::u32));
  expect_fault("does not fit");
}

TEST_F(Interpreter, RunsNestedDivergentLoops) {
  const Value step = get(input, thread) + 1;
  const LocalId sum = builder.add_local(thread.like(0));
  const auto repeat = [&](Value turns, const std::function<void(Value)>& body) {
    const LocalId counter = builder.add_local(thread.like(0));
    builder.loop([&] {
      const Value turn = builder.read(counter);
      builder.break_if(turn >= turns);
      body(turn);
      builder.write(counter, turn + 1);
    });
  };
  repeat(thread % 5, [&](Value outer) {
    repeat(outer + 1, [&](Value) { builder.write(sum, builder.read(sum) + step); });
  });
  put(output, thread, builder.read(sum));
  run();
  for (std::uint32_t i = 0; i < 64; ++i) {
    EXPECT_EQ(output_values[i], (i + 1) * (i % 5) * (i % 5 + 1) / 2);
  }
}

TEST_F(Interpreter, CountsBankConflictsAndWastedSectors) {
  put(shared, thread * 32, get(input, thread * 8));
  const Statistics statistics = run();
  EXPECT_EQ(statistics.wavefronts, 64);
  EXPECT_EQ(statistics.ideal_wavefronts, 2);
  EXPECT_EQ(statistics.traffic[0].sectors, 64);
  EXPECT_EQ(statistics.traffic[0].ideal_sectors, 8);
}

TEST_F(Interpreter, ServesWideElementsHalfAWarpAtATime) {
  const BufferId pairs = builder.add_buffer({"pairs", Space::shared, Scalar::u32, 2, 128});
  builder.store(pairs, thread * 2, 0, std::array{thread, thread});
  const Statistics statistics = run();
  EXPECT_EQ(statistics.wavefronts, 8);
  EXPECT_EQ(statistics.ideal_wavefronts, 4);
}

}  // namespace
}  // namespace ringlet::testing
