#include "ir/builder.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <functional>

#include "ir/analysis.hpp"
#include "support/interpreter.hpp"

namespace ringlet::ir {
namespace {

class Building : public ::testing::Test {
 protected:
  void put(Value value) { builder.store(output, thread, 0, {&value, 1}); }
  [[nodiscard]] Op op_of(Value value) const { return builder.instruction(value.id()).op; }

  Builder builder{"test", 1};
  BufferId input = builder.add_buffer({"input", Space::read_only, Scalar::f32});
  BufferId output = builder.add_buffer({"output", Space::writable, Scalar::f32});
  Value thread = builder.thread_index();
  Value x = builder.add_parameter("x", Type::f32);
  Value y = builder.add_parameter("y", Type::f32);
};

std::ptrdiff_t count(const Kernel& kernel, Op op) {
  return std::count_if(kernel.code.begin(), kernel.code.end(),
                       [&](const Instruction& instruction) { return instruction.op == op; });
}

TEST_F(Building, SharesEqualValuesButNotChangingMemory) {
  EXPECT_EQ((x * y + 2).id(), (x * y + 2).id());
  EXPECT_NE(builder.constant(Type::f32, 0).id(), builder.integer(Type::u32, 0).id());
  EXPECT_EQ(builder.load(input, thread)[0].id(), builder.load(input, thread)[0].id());
  EXPECT_NE(builder.load(input, thread)[0].id(), builder.load(input, thread, 1)[0].id());
  EXPECT_NE(builder.load(output, thread)[0].id(), builder.load(output, thread)[0].id());
}

TEST_F(Building, ForgetsValuesAtTheEndOfTheirScope) {
  const Value outer = x + y;
  Value inner;
  builder.when(x < y, [&] {
    inner = x * y;
    EXPECT_EQ((x + y).id(), outer.id());
  });
  EXPECT_NE((x * y).id(), inner.id());
  EXPECT_EQ((x + y).id(), outer.id());
}

TEST_F(Building, DropsUnusedValuesAndConstantBranches) {
  sqrt(builder.load(input, thread)[0]);
  builder.when(
      x.like(2) < 1, [&] { put(x * y); }, [&] { put(x + y); });
  const Kernel kernel = builder.finish();
  verify(kernel, {});
  for (const Op op : {Op::load, Op::square_root, Op::begin_if, Op::multiply}) {
    EXPECT_EQ(count(kernel, op), 0);
  }
  EXPECT_EQ(count(kernel, Op::add), 1);
}

TEST_F(Building, FoldsIdentities) {
  for (const Value same : {x + 0, 1 * x, x - 0, -(-x), fma(y, y.like(0), x), select(x < y, x, x)}) {
    EXPECT_EQ(same.id(), x.id());
  }
  EXPECT_EQ((x + -1 * y).id(), (x - y).id());
  EXPECT_EQ((x * 0).constant(), 0);
  EXPECT_EQ(op_of(thread / 8), Op::shift_right);
  EXPECT_EQ(op_of(thread % 8), Op::bit_and);
  EXPECT_EQ((thread.like(3) - 4).constant(), 0xffffffff);
}

// Of `op`, with the operands that `known` marks given as constants, and the others as parameters.
double evaluate(Op op, Type type, std::array<double, 2> numbers, unsigned known) {
  Builder builder("evaluate", 1);
  const BufferId output = builder.add_buffer({"output", Space::writable, Scalar::f64});
  std::array<Value, 2> operands;
  for (unsigned i = 0; i < 2; ++i) {
    operands[i] = builder.add_parameter("number", type);
    if ((known >> i & 1) != 0) operands[i] = builder.constant(type, numbers[i]);
  }
  Value result = builder.compute(op, {operands[0], operands[1]});
  if (result.type() == Type::boolean) {
    result = select(result, operands[0].like(1), operands[0].like(0));
  }
  builder.store(output, builder.thread_index(), 0, std::array{convert(result, Type::f64)});
  std::vector<double> results(1);
  testing::interpret(builder.finish(), 1, std::array{testing::bind_whole(results)}, numbers);
  return results[0];
}

void expect_folding_changes_nothing(Op op, Type type, double a, double b) {
  const bool shifts = op == Op::shift_left || op == Op::shift_right;
  if (((op == Op::divide || op == Op::remainder) && b == 0) || (shifts && b >= 32)) return;
  for (unsigned known = 1; known < 4; ++known) {
    EXPECT_EQ(evaluate(op, type, {a, b}, known), evaluate(op, type, {a, b}, 0))
        << "operation " << static_cast<int>(op) << " on " << a << " and " << b << ", " << known;
  }
}

TEST(Folding, AgreesWithTheInterpreter) {
  const auto sweep = [](Type type, const std::vector<Op>& ops, const std::vector<double>& numbers) {
    for (const Op op : ops) {
      for (const double a : numbers) {
        for (const double b : numbers) expect_folding_changes_nothing(op, type, a, b);
      }
    }
  };
  std::vector ops{Op::add,     Op::subtract, Op::multiply,  Op::divide, Op::minimum,
                  Op::maximum, Op::equal,    Op::not_equal, Op::less,   Op::less_equal};
  sweep(Type::f32, ops, {0, 1, -1, 0.1, 3e20});
  sweep(Type::f64, ops, {0, 1, -1, 0.1, 3e20});
  ops.insert(ops.end(), {Op::remainder, Op::shift_left, Op::shift_right, Op::bit_and, Op::bit_or,
                         Op::bit_xor});
  sweep(Type::u32, ops, {0, 1, 7, 16, 0x80000000, 0xffffffff});
}

}  // namespace
}  // namespace ringlet::ir
