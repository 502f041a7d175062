#include <gtest/gtest.h>

#include <cmath>
#include <locale>
#include <random>
#include <set>

#include "emit/ptx.hpp"
#include "emit/reciprocal.hpp"
#include "emit/samples.hpp"
#include "emit/spirv.hpp"
#include "emit/words.hpp"
#include "ir/analysis.hpp"
#include "ir/builder.hpp"
#include "ir/operations.hpp"
#include "support/code_checks.hpp"
#include "support/environment.hpp"
#include "support/interpreter.hpp"
#include "support/narrow_floats.hpp"

namespace ringlet::testing {
namespace {

using ir::BufferId;
using ir::Builder;
using ir::Instruction;
using ir::Kernel;
using ir::Op;
using ir::Space;
using ir::Value;

int occurrences(const std::string& text, const std::string& words) {
  int count = 0;
  for (auto at = text.find(words); at != std::string::npos; at = text.find(words, at + 1)) ++count;
  return count;
}

TEST(Samples, AreSoundAndUseEveryOperation) {
  std::set<Op> used;
  for (const Sample& sample : samples()) {
    verify(sample.kernel, generous_profile());
    EXPECT_FALSE(matches_interpreter(sample, sample.memories)) << sample.kernel.name;
    for (const Instruction& instruction : sample.kernel.code) used.insert(instruction.op);
  }
  EXPECT_EQ(used.size(), static_cast<std::size_t>(Op::cluster_wait) + 1);
}

TEST(NarrowFloats, MatchKnownValues) {
  EXPECT_EQ(widen_float(0x3555, Scalar::f16), 0.333251953125F);
  EXPECT_EQ(widen_float(0x8001, Scalar::f16), -0x1p-24F);
  EXPECT_EQ(widen_float(0x4049, Scalar::bf16), 3.140625F);
  EXPECT_EQ(narrow_float(65519, Scalar::f16), 0x7bff);
  EXPECT_EQ(narrow_float(65520, Scalar::f16), 0x7c00);
  EXPECT_EQ(narrow_float(0x1p-25F, Scalar::f16), 0);
  EXPECT_EQ(narrow_float(0x3p-25F, Scalar::f16), 2);
  EXPECT_EQ(narrow_float(-257, Scalar::bf16), 0xc380);
  EXPECT_EQ(narrow_float(259, Scalar::bf16), 0x4382);
  EXPECT_TRUE(std::isnan(widen_float(narrow_float(NAN, Scalar::bf16), Scalar::bf16)));
}

TEST(Words, LoweringKeepsEveryResult) {
  for (const Sample& sample : samples()) {
    Memories memories = sample.memories;
    std::vector<HostBinding> bindings;
    for (std::vector<std::byte>& memory : memories) bindings.push_back(bind_whole(memory));
    std::vector<double> parameters(memories.size(), Sample::origin_elements);
    parameters.insert(parameters.end(), sample.parameters.begin(), sample.parameters.end());
    interpret(emit::lower_to_words(sample.kernel), sample.groups, bindings, parameters);
    EXPECT_TRUE(matches_interpreter(sample, memories));
  }
}

TEST(Spirv, SamplesAreValid) {
  if (!have_spirv_val() && !under_ci()) GTEST_SKIP() << "spirv-val is not installed";
  for (const Sample& sample : samples()) {
    if (sample.kernel.cluster > 1) continue;
    const ToolReport report = check_with_spirv_val(emit::to_spirv(sample.kernel));
    EXPECT_TRUE(report.accepted) << sample.kernel.name << ": " << report.output;
  }
  std::vector<std::uint32_t> cut = emit::to_spirv(samples().front().kernel);
  cut.pop_back();
  EXPECT_FALSE(check_with_spirv_val(cut).accepted);
}

TEST(Spirv, AsksOnlyForTheCapabilitiesThatAKernelUses) {
  for (const Sample& sample : samples()) {
    if (sample.kernel.cluster > 1) continue;
    const std::string source = print(sample.kernel);
    const auto uses = [&](const char* words) { return occurrences(source, words) > 0 ? 1 : 0; };
    EXPECT_EQ(occurrences(emit::list_spirv(emit::to_spirv(sample.kernel)), "OpCapability"),
              1 + uses(": f64") + uses(": u64") + 2 * uses("= shuffle") + uses("= ballot"))
        << sample.kernel.name;
  }
}

TEST(Ptx, SamplesAssemble) {
  if (!have_ptxas() && !under_ci()) GTEST_SKIP() << "ptxas is not installed";
  for (const Sample& sample : samples()) {
    const PtxasReport report = check_with_ptxas(emit::to_ptx(sample.kernel));
    EXPECT_TRUE(report.accepted) << sample.kernel.name << ": " << report.output;
    EXPECT_EQ(occurrences(report.output, "warning"), 0) << report.output;
    EXPECT_GT(report.registers, 0);
    EXPECT_EQ(report.spill_bytes, 0);
  }
  EXPECT_FALSE(check_with_ptxas(emit::to_ptx(samples().front().kernel) + "}").accepted);
}

TEST(Ptx, OlderTargetsAssemble) {
  if (!have_ptxas() && !under_ci()) GTEST_SKIP() << "ptxas is not installed";
  for (const Sample& sample : samples()) {
    if (sample.kernel.cluster > 1) continue;
    for (const int level : {0, 75}) {
      const PtxasReport report = check_with_ptxas(emit::to_ptx(sample.kernel, level), "sm_75");
      EXPECT_TRUE(report.accepted) << sample.kernel.name << ": " << report.output;
    }
  }
}

TEST(Ptx, KeepsToEachBuffersUse) {
  std::string text;
  for (const Sample& sample : samples()) {
    if (sample.kernel.name == "atomics" || sample.kernel.name == "waiting") {
      text += emit::to_ptx(sample.kernel);
    }
  }
  EXPECT_EQ(occurrences(text, "ld.global.nc"), 1);
  EXPECT_EQ(occurrences(text, ".L1::no_allocate"), 3);
  EXPECT_EQ(occurrences(text, "ld.global.cg"), 1);
  EXPECT_EQ(occurrences(text, "ld.relaxed.gpu.global"), 1);
  EXPECT_EQ(occurrences(text, " red."), 4);
  EXPECT_EQ(occurrences(text, " atom."), 3);
}

// Loads `count` values, and stores them only after a barrier.
Kernel holding(int count, std::int64_t stride) {
  Builder builder("holding", 1024);
  const BufferId data = builder.add_buffer({"data", Space::writable, Scalar::f32});
  const Value thread = builder.thread_index();
  std::vector<Value> held(count);
  for (int i = 0; i < count; ++i) held[i] = builder.load(data, thread, i * stride)[0];
  builder.when(builder.group_index() < 1234, [&] { builder.barrier(true); });
  builder.when(thread < 1000, [&] {
    for (int i = 0; i < count; ++i) builder.store(data, thread, -i * stride, {&held[i], 1});
  });
  return builder.finish();
}

TEST(Ptx, SpillsAreReported) {
  if (!have_ptxas() && !under_ci()) GTEST_SKIP() << "ptxas is not installed";
  const PtxasReport report = check_with_ptxas(emit::to_ptx(holding(100, 1024)));
  EXPECT_LE(report.registers, 64);
  EXPECT_GT(report.spill_bytes, 0) << report.output;
}

TEST(Ptx, AddsToOneAddressAndMarksOnlyUniformBranches) {
  const std::string ptx = emit::to_ptx(holding(3, std::int64_t{1} << 28));
  EXPECT_EQ(occurrences(ptx, "mul.wide.s32"), 1) << ptx;
  EXPECT_EQ(occurrences(ptx, "+1073741824]"), 1);
  EXPECT_EQ(occurrences(ptx, "+-2147483648]"), 1);
  EXPECT_EQ(occurrences(ptx, ", 2147483648;"), 1);
  EXPECT_EQ(occurrences(ptx, "bra.uni "), 1);
  EXPECT_EQ(occurrences(ptx, "bra "), 1);
}

// The error grows with the dividend, and shows first on either side of a multiple.
TEST(Ptx, ReciprocalsAreExactUpToTheLargestDividend) {
  std::mt19937 random(1);
  for (std::uint32_t trial = 3; trial < 200000; ++trial) {
    const std::uint32_t divisor = trial < 100000 ? trial : random() >> (trial % 16);
    if (std::popcount(divisor) < 2) continue;
    const emit::Reciprocal reciprocal = emit::reciprocal_of(divisor);
    ASSERT_EQ(reciprocal.multiplier >> 32, 0U);
    const std::uint32_t multiple = ~0U / divisor * divisor;
    for (const std::uint32_t n : {0U, divisor - 1, divisor, multiple - 1, multiple, ~0U}) {
      ASSERT_EQ((n * reciprocal.multiplier + reciprocal.addend) >> (32 + reciprocal.shift),
                n / divisor)
          << n << " / " << divisor;
    }
  }
}

TEST(Emitters, IgnoreTheLocale) {
  struct Continental : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\1"; }
  };
  const auto everything = [] {
    std::string text;
    for (const Sample& sample : samples()) {
      text += print(sample.kernel) + emit::to_ptx(sample.kernel);
      if (sample.kernel.cluster == 1) text += emit::list_spirv(emit::to_spirv(sample.kernel));
    }
    return text;
  };
  const std::string classic = everything();
  const std::locale before = std::locale::global({std::locale::classic(), new Continental});
  const std::string continental = everything();
  std::locale::global(before);
  EXPECT_TRUE(classic == continental);
}

}  // namespace
}  // namespace ringlet::testing
