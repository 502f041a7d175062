// Jobs on host arrays that are too large, or too sparse, to go to the device as they are.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <stdexcept>

#include "conformance/check.hpp"
#include "ringlet/ringlet.hpp"
#include "support/devices.hpp"
#include "support/plans.hpp"

namespace ringlet {
namespace {

using enum DType;
using testing::agrees_with_cpu;
using testing::Complexes;
using testing::random_complexes;

// Collects a job's reports, and checks that they rise to the total.
struct Progress {
  std::vector<std::int64_t> reports;
  std::int64_t total = -1;

  RunOptions options() {
    return {[this](std::int64_t done, std::int64_t all) {
      EXPECT_GT(done, reports.empty() ? 0 : reports.back());
      reports.push_back(done);
      total = all;
    }};
  }
  [[nodiscard]] bool was_chunked() const { return reports.size() > 1 && reports.back() == total; }
};

class Streaming : public testing::DeviceTest {
 protected:
  static void expect_streams(const TransformSpec& spec, std::size_t memory_limit) {
    const Device small = open({.memory_limit = memory_limit});
    const auto planner = [&](const TransformSpec& planned) {
      const Plan plan = plan_transform(planned, small);
      const auto run = [plan](const conformance::Arguments& arguments) {
        Progress progress;
        plan.run({arguments.begin(), arguments.end()}, progress.options());
        EXPECT_TRUE(progress.was_chunked());
      };
      return conformance::Runner{run, plan.scratch_bytes()};
    };
    EXPECT_EQ(conformance::check({spec}, planner).failure, "");
  }
};
RINGLET_ON_EVERY_GPU(Streaming);

TEST_P(Streaming, CutsUpAnyBatch) {
  expect_streams({.input = {complex64, {101, 16}}, .axes = {1}}, 8000);
  expect_streams({.input = {complex64, {16, 101}}, .axes = {0}}, 8000);
  expect_streams({.input = {complex64, {3, 5, 8, 7}, {-400, 70, 1, 9}, 803},
                  .output = Layout{complex64, {3, 5, 8, 7}, {2, -500, 6, 50}, 2000},
                  .axes = {2}},
                 5000);
}

TEST_P(Streaming, TakesEveryFormOfArray) {
  expect_streams({.kind = Transform::rfft,
                  .input = padded_real_layout(float32, {37, 4, 9}),
                  .axes = {1, 2},
                  .in_place = true},
                 5000);
  expect_streams(
      {.kind = Transform::irfft, .input = {complex64, {41, 5}, {}, 0, true}, .lengths = {12}},
      2000);
  expect_streams({.kind = Transform::dct, .input = {complex64, {41, 8}, {}, 0, true}, .axes = {1}},
                 2000);
  expect_streams({.input = {float16, {41, 9}, {0, 1}}, .axes = {1}}, 1000);
}

TEST_P(Streaming, GivesEveryChunkTheSameBits) {
  const Complexes row = random_complexes(48, 1);
  Complexes input;
  for (int copy = 0; copy < 53; ++copy) input.insert(input.end(), row.begin(), row.end());
  Complexes output(input.size());
  plan_transform({.input = {complex64, {53, 48}}, .axes = {1}}, open({.memory_limit = 12000}))
      .run({input, output});
  EXPECT_NE(output[0], 0.0F);
  EXPECT_TRUE(std::equal(output.begin() + 48, output.end(), output.begin()));
}

TEST_P(Streaming, RegistersPairs) {
  constexpr std::int64_t pairs = 13;
  constexpr std::int64_t side = 32;
  constexpr std::int64_t width = 64;
  std::mt19937 random(2);
  std::vector<std::uint8_t> scene(width * width);
  for (auto& pixel : scene) pixel = random() % 256;
  // Window n starts n pixels further right than window 0, and the reference is window 6.
  const View moved(scene.data(), {pairs, side, side}, {1, width, 1});
  const View reference(scene.data() + 6, {side, side}, {width, 1});
  const Device small = open({.memory_limit = 60000});
  const auto expect_shifts = [&](const AnyView& references, float first, float step) {
    const auto results = register_batch(references, moved, {.subpixel = false, .device = small});
    ASSERT_EQ(std::ssize(results), pairs);
    for (std::int64_t pair = 0; pair < pairs; ++pair) {
      EXPECT_EQ(results[pair].shift, (std::vector<float>{0, first + step * pair})) << pair;
    }
  };
  expect_shifts(reference, 6, -1);
  expect_shifts(View(scene.data() + 2, {pairs, side, side}, {1, width, 1}), 2, 0);
}

TEST_P(Streaming, PacksALayoutTooWideToBind) {
  constexpr std::int64_t stride = std::int64_t{1} << 23;  // Four rows span 192 MiB.
  const TransformSpec spec{.input = {complex64, {4, 3}, {stride, 1}}, .axes = {0}};
  Complexes input(3 * stride + 3);
  const Complexes values = random_complexes(12, 3);
  for (std::size_t index = 0; index < 12; ++index)
    input[index / 3 * stride + index % 3] = values[index];
  Complexes output(12);
  plan_transform(spec, open({.profile = "android-baseline"})).run({input, output});
  EXPECT_TRUE(agrees_with_cpu(spec, input, output));
}

TEST_P(Streaming, RefusesAnItemBeyondTheLimit) {
  const Complexes input = random_complexes(256, 4);
  Complexes output(256);
  const Plan plan = plan_transform({.input = {complex64, {256}}}, open({.memory_limit = 1000}));
  EXPECT_TRUE(testing::throws(ErrorCode::out_of_memory, {"memory_limit is 1000"}, [&] {
    plan.run({input, output});
  }));
  EXPECT_EQ(output, Complexes(256));
}

TEST_P(Streaming, SurvivesACallbackThatThrows) {
  const TransformSpec spec{.input = {complex64, {101, 16}}, .axes = {1}};
  const Plan plan = plan_transform(spec, open({.memory_limit = 8000}));
  const Complexes input = random_complexes(1616, 5);
  Complexes output(input.size());
  const RunOptions cancel{[](std::int64_t, std::int64_t) { throw std::domain_error("stop"); }};
  EXPECT_THROW(plan.run({input, output}, cancel), std::domain_error);
  plan.run({input, output});
  EXPECT_TRUE(agrees_with_cpu(spec, input, output));
}

TEST(CpuProgress, MovesOnALongJob) {
  constexpr std::int64_t rows = 140'001;  // 137 MiB of traffic, in pieces that differ in length.
  constexpr std::int64_t length = 64;
  // Row n, counted from the end, is the constant n.
  Complexes input(rows * length);
  for (std::int64_t index = 0; index < rows * length; ++index) {
    const std::int64_t row = index / length;
    input[index] = static_cast<float>(row);
  }
  const Layout backward{complex64, {rows, length}, {-length, 1}, (rows - 1) * length};
  Complexes output(input.size());
  Progress progress;
  plan_transform({.input = backward, .axes = {1}}, "cpu").run({input, output}, progress.options());
  EXPECT_TRUE(progress.was_chunked());
  EXPECT_EQ(progress.total, rows);
  for (std::int64_t row = 0; row < rows; ++row) {
    ASSERT_EQ(output[row * length], static_cast<float>((rows - 1 - row) * length)) << row;
  }
}

}  // namespace
}  // namespace ringlet
