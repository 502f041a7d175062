#include <algorithm>
#include <cmath>
#include <limits>
#include <thread>

#include "cpu/harness.hpp"

namespace ringlet::cpu {
namespace {

using Independence = OnEachInstructionSet;
INSTANTIATE_TEST_SUITE_P(Cpu, Independence, ::testing::ValuesIn(Independence::all()),
                         Independence::name);

constexpr float nan = std::numeric_limits<float>::quiet_NaN();

TEST_P(Independence, OfThreadsAndAlignment) {
  for (const TransformSpec& spec : {spec_for(Transform::fft, false, {1001, 200}, {1}),
                                    spec_for(Transform::ifft, false, {9001, 12}, {1}),
                                    spec_for(Transform::rfft, false, {50, 60, 70}, {0, 1, 2}),
                                    spec_for(Transform::rfft, false, {1 << 19}, {0}),
                                    spec_for(Transform::fft, false, {65537}, {0}),
                                    spec_for(Transform::irfft, false, {101, 48, 50}, {1, 2}),
                                    spec_for(Transform::dct, false, {600, 500}, {0, 1}, 2)}) {
    const std::vector<float> input = random_input(spec);
    const std::vector<float> alone = run_spec(spec, input);
    EXPECT_TRUE(same_bits(run_spec(spec, input, 2, 1), alone));
    EXPECT_TRUE(same_bits(run_spec(spec, input, 5, 3), alone));
  }
}

TEST_P(Independence, OfOtherItems) {
  for (const Transform kind : {Transform::fft, Transform::rfft, Transform::irfft, Transform::dst}) {
    for (const std::int64_t n : {64, 45, 83, 4096}) {
      const TransformSpec spec = spec_for(kind, false, {4, n}, {1});
      std::vector<float> input = random_input(spec);
      std::vector<float> clean = run_spec(spec, input);
      input[2] = nan;
      std::vector<float> spoiled = run_spec(spec, input);
      const auto row = std::ssize(clean) / 4;
      EXPECT_TRUE(std::any_of(&spoiled[0], &spoiled[row], [](float x) { return std::isnan(x); }));
      std::copy_n(clean.begin(), row, spoiled.begin());
      EXPECT_TRUE(same_bits(spoiled, clean)) << n;
    }
  }
}

TEST_P(Independence, OfImaginaryPartsThatARealSignalCannotHave) {
  for (const std::int64_t n : {1, 2, 6, 8, 15, 64, 1155, 8192, 2 * 4099, 4099}) {
    const TransformSpec spec = spec_for(Transform::irfft, false, {n}, {0});
    std::vector<float> input = random_input(spec);
    const std::vector<float> expected = run_spec(spec, input);
    input[1] = nan;
    if (n % 2 == 0) input.back() = nan;
    EXPECT_TRUE(same_bits(run_spec(spec, input), expected)) << n;

    const TransformSpec forward = spec_for(Transform::rfft, false, {n}, {0});
    const std::vector<float> bins = run_spec(forward, expected);
    EXPECT_EQ(bins[1], 0) << n;
    EXPECT_TRUE(n % 2 == 1 || bins.back() == 0) << n;
  }
}

TEST(SharedJob, RunsOnSeveralThreadsAtOnce) {
  const TransformSpec spec = spec_for(Transform::irfft, false, {64, 64, 64}, {1, 2});
  std::vector<float> input = random_input(spec);
  const std::vector<float> expected = run_spec(spec, input);
  const auto job = plan_spec(spec, 3);
  ASSERT_EQ(job->scratch_bytes(), 0);
  const auto repeat = [&] {
    for (int round = 0; round < 10; ++round) {
      std::vector<float> output(expected.size());
      job->run(std::array{reinterpret_cast<std::byte*>(input.data()),
                          reinterpret_cast<std::byte*>(output.data())},
               nullptr);
      EXPECT_TRUE(same_bits(output, expected));
    }
  };
  std::thread other(repeat);
  repeat();
  other.join();
}

}  // namespace
}  // namespace ringlet::cpu
