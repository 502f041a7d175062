#include "conformance/cases.hpp"
#include "cpu/harness.hpp"
#include "support/environment.hpp"

namespace ringlet::cpu {
namespace {

using Accuracy = OnEachInstructionSet;
INSTANTIATE_TEST_SUITE_P(Cpu, Accuracy, ::testing::ValuesIn(Accuracy::all()), Accuracy::name);

// Precisions and norms take turns.
void expect_every_kind(const Shape& shape, const std::vector<int>& axes) {
  std::int64_t turn = shape[axes.back()] / 2;
  for (const auto& [kind, type] : every_kind) {
    if (kind == Transform::dct && type == 1 && shape[axes.back()] == 1) continue;
    TransformSpec spec = spec_for(kind, ++turn % 3 == 0, shape, axes, type);
    if (turn % 2 == 0) spec.norm = Norm::ortho;
    expect_conforms(spec);
  }
}

TEST_P(Accuracy, ShortLinesOfEveryKind) {
  for (std::int64_t n = 1; n <= (testing::quick_run() ? 17 : 48); ++n) {
    expect_every_kind({4096 / n + 1, n}, {1});
  }
}

// Summed primes in a stage and in the leaf; Rader and Bluestein, alone and under stages.
TEST_P(Accuracy, AwkwardLengthsInOneTile) {
  for (const std::int64_t n : {83, 257, 17 * 19, 6 * 37, 4 * 83}) {
    expect_every_kind({33, n}, {1});
    expect_every_kind({n, 19}, {0});
  }
}

// Each parity of both factors, a factor that needs a convolution, and a prime.
TEST_P(Accuracy, LoneLinesAreSplit) {
  for (const std::int64_t n : {256, 1000, 1155, 2 * 729, 1009, 37 * 41, 6140}) {
    expect_every_kind({n}, {0});
  }
}

TEST_P(Accuracy, SplitLinesOfTypeOne) {
  for (const std::int64_t half : {64, 135, 1000, 1024, 1155, 37 * 16}) {
    expect_conforms(spec_for(Transform::dct, half % 2 == 0, {half + 1}, {0}, 1));
    expect_conforms(spec_for(Transform::dst, half % 5 == 0, {half - 1}, {0}, 1));
  }
}

TEST_P(Accuracy, SeveralAxes) {
  expect_every_kind({5, 12, 35}, {1, 2});
  expect_every_kind({18, 7, 10, 3}, {2, 0, 1});
}

TEST_P(Accuracy, RandomLayoutsAndOptions) {
  for (std::int64_t index = 0; index < (testing::quick_run() ? 40 : 300); ++index) {
    expect_conforms(conformance::make_case({conformance::Family::random, index}, 5, 8192).spec);
  }
}

TEST(LongLines, BeyondAnyTile) {
  expect_every_kind({testing::quick_run() ? 36000 : 3 * 5 * 7 * 11 * 125}, {0});
  expect_conforms(spec_for(Transform::fft, false, {65537}, {0}));
  expect_conforms(spec_for(Transform::rfft, true, {2, 2 * 65537}, {1}));
}

TEST(LongLines, SideBySide) {
  for (const std::int64_t n : {18000, 8191}) {
    if (testing::quick_run()) {
      expect_conforms(spec_for(Transform::rfft, false, {n, 17}, {0}));
    } else {
      expect_every_kind({n, 17}, {0});
    }
  }
}

}  // namespace
}  // namespace ringlet::cpu
