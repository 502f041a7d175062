// The accuracy and reliability that docs/registration.md states. The tests print its table.
#include <cstdio>

#include "registration/fixture.hpp"

namespace ringlet::testing {
namespace {

struct Score {
  double rms = 0;           // Over all pairs.
  double reliable_rms = 0;  // Over those called reliable.
  double reliable = 0;      // The share of all pairs.
  double wrong = 0;         // The share of the reliable pairs that are off by more than a pixel.
};

class Accuracy : public RegistrationTest {
 protected:
  [[nodiscard]] Score measure(const PairRecipe& recipe, bool subpixel = true) const {
    const ImagePairs pairs = cut_pairs(recipe);
    const Results results = run(pairs, subpixel);
    Score sums;
    for (std::size_t pair = 0; pair < results.size(); ++pair) {
      expect_sane(results[pair]);
      const double error = error_of(results[pair], pairs.shifts[pair]);
      sums.rms += error * error;
      if (!results[pair].reliable) continue;
      sums.reliable_rms += error * error;
      sums.reliable += 1;
      sums.wrong += error > 1 ? 1 : 0;
    }
    const double trusted = std::max(sums.reliable, 1.0);
    const Score score{std::sqrt(sums.rms / recipe.pairs), std::sqrt(sums.reliable_rms / trusted),
                      sums.reliable / recipe.pairs, sums.wrong / trusted};
    std::printf(
        "%s %3d x %-3d noise %g reach %.3f, %4d pairs: RMS %.4f, reliable %5.1f%%; "
        "of those, RMS %.4f, wrong %.2f%%\n",
        subpixel ? "subpixel" : "whole   ", static_cast<int>(recipe.rows),
        static_cast<int>(recipe.columns), recipe.noise, recipe.reach,
        static_cast<int>(recipe.pairs), score.rms, 100 * score.reliable, score.reliable_rms,
        100 * score.wrong);
    return score;
  }
};
RINGLET_ON_DEVICES(Accuracy, devices_at_their_own_limits());

TEST_P(Accuracy, At64) {
  const Score score = measure({.pairs = sample(2000), .rows = 64, .columns = 64});
  EXPECT_LT(score.rms, 0.03);
  EXPECT_GE(score.reliable, 0.95);
}

TEST_P(Accuracy, At128) {
  const Score score = measure({.pairs = sample(500), .rows = 128, .columns = 128});
  EXPECT_LT(score.rms, 0.01);
  EXPECT_GE(score.reliable, 0.95);
}

TEST_P(Accuracy, At128WithNoise) {
  const Score score = measure({.pairs = sample(500), .rows = 128, .columns = 128, .noise = 5});
  EXPECT_LT(score.rms, 0.05);
  EXPECT_GE(score.reliable, 0.95);
  EXPECT_LT(score.wrong, 0.01);
}

TEST_P(Accuracy, ReliablePairsAreRightDespiteNoise) {
  struct Case {
    std::int64_t side;
    std::int64_t pairs;
    double least_reliable;
  };
  // A rate of 1% needs the whole sample on every device.
  for (const Case& test : cases<Case>(
           2,
           {{16, 5000, 0.1}, {45, 2000, 0.9}, {32, 4000, 0.8}, {64, 1000, 0.9}, {256, 100, 0.9}})) {
    for (const bool subpixel : {true, false}) {
      const Score score = measure(
          {.pairs = test.pairs, .rows = test.side, .columns = test.side, .noise = 5}, subpixel);
      EXPECT_LT(score.wrong, 0.01) << test.side;
      EXPECT_GE(score.reliable, test.least_reliable) << test.side;
    }
  }
}

TEST_P(Accuracy, ShiftsOfUpToAThird) {
  const Score score =
      measure({.pairs = sample(500), .rows = 128, .columns = 128, .reach = 1.0 / 3});
  EXPECT_GE(score.reliable, 0.95);
  EXPECT_LT(score.reliable_rms, 0.02);
}

TEST_P(Accuracy, WholePixelsAreTheNearest) {
  const Score score = measure({.pairs = sample(2000), .rows = 64, .columns = 64}, false);
  // Rounding alone gives 0.47 on these shifts.
  EXPECT_LT(score.reliable_rms, 0.52);
  EXPECT_GE(score.reliable, 0.95);
  EXPECT_LT(score.wrong, 0.01);
}

TEST_P(Accuracy, SamplePair) {
  const Registration result =
      register_pair(converted<std::uint8_t>(read_picture("pair/reference.png")),
                    converted<std::uint8_t>(read_picture("pair/moved.png")), {.device = device()});
  expect_found({result}, {{3.5, -7.5}}, 0.02);
  EXPECT_GT(result.confidence, 0.9);
}

}  // namespace
}  // namespace ringlet::testing
