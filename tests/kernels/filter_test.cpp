// A filter's last forward pass, its product and its first inverse pass share a kernel.
#include <algorithm>

#include "api/convolution_task.hpp"
#include "kernels/interpreted.hpp"
#include "kernels/profiles.hpp"
#include "plan/pass.hpp"
#include "support/convolutions.hpp"
#include "support/environment.hpp"

namespace ringlet::testing {
namespace {

constexpr DType f32 = DType::float32;
constexpr DType c64 = DType::complex64;

std::vector<plan::Schedule> schedules_of(const detail::Task& task, const DeviceProfile& profile) {
  std::vector<plan::Schedule> schedules;
  for (const runtime::Problem& problem : task.problems) {
    schedules.push_back(plan::schedule(std::get<TransformProblem>(problem), profile));
  }
  return schedules;
}

// Whether a kernel has the spectrum step between two transforms.
bool is_fused(const plan::Schedule& schedule) {
  return std::any_of(schedule.passes.begin(), schedule.passes.end(), [](const auto& pass) {
    const std::string text = plan::describe(*pass);
    const std::size_t step = text.find("] spectrum step");
    return step != std::string::npos && text.find("] DFT") < step && text.rfind("] DFT") > step;
  });
}

void expect_right_and_fused(const ConvolutionSpec& spec, const DeviceProfile& profile) {
  SCOPED_TRACE(describe(spec));
  const detail::Task task = detail::convolution_task(spec);
  const std::vector<plan::Schedule> schedules = schedules_of(task, profile);
  EXPECT_TRUE(is_fused(schedules.back()));
  std::vector<std::byte> factors(task.own_arrays.at(0).bytes);
  EXPECT_TRUE(convolves(spec, [&](std::span<const std::span<std::byte>> given) {
    std::vector<std::span<std::byte>> memory(given.begin(), given.end());
    memory.emplace_back(factors);
    for (const plan::Schedule& schedule : schedules) interpret(schedule, profile, memory);
  }));
}

// A spectrum step keeps a long one from being cut into frames.
ConvolutionSpec circular(DType dtype, const Shape& input, const Shape& kernel) {
  return {.input = {dtype, input},
          .kernel = Layout{dtype, kernel},
          .mode = ConvolutionMode::circular,
          .axes = {-1},
          .spectrum = [](const step::Expr& value) { return value; }};
}

ConvolutionSpec matrix(DType dtype, std::int64_t channels, std::int64_t n) {
  ConvolutionSpec spec =
      circular(dtype, {channels, n}, {2, channels, std::min<std::int64_t>(n, 4)});
  spec.summed_axis = -2;
  return spec;
}

TEST(Filters, OfAwkwardLengthsAreFused) {
  // Odd, prime, twice a prime, and odd with three passes.
  for (const std::int64_t n : {1215, 1009, 2018, 19683}) {
    if (quick_run() && n > 2018) continue;
    expect_right_and_fused(circular(f32, {2, n}, {5}), test_profile("tiny"));
    expect_right_and_fused(circular(n == 1009 ? c64 : f32, {n}, {2, 5}), test_profile("tiny"));
  }
}

TEST(Filters, OfManyChannelsAreFused) {
  for (const std::int64_t n : {1, 16, 37, 74, 405, 512, 409}) {
    for (const std::int64_t channels : {3, 11}) {
      expect_right_and_fused(matrix(f32, channels, n), test_profile("tiny"));
      expect_right_and_fused(matrix(c64, channels, n), test_profile("android-baseline"));
    }
  }
}

TEST(Filters, KeepThePromiseOverThousandsOfChannels) {
  expect_right_and_fused(matrix(f32, 4000, 16), test_profile("tiny"));
}

TEST(Filters, AreFusedAtRandomOnFourBuffers) {
  for (int turn = 0; turn < (quick_run() ? 15 : 100); ++turn) {
    DeviceProfile profile = test_profile("tiny");
    profile.max_buffers = 4;
    expect_right_and_fused(random_convolution(sample_seed() * 1000 + turn, 1500, true), profile);
  }
}

TEST(Filters, OfLongRealLinesTakeFewPasses) {
  const auto launches = [](const ConvolutionSpec& spec) {
    const plan::Schedule schedule =
        schedules_of(detail::convolution_task(spec), named_profile("hopper-cuda")).back();
    EXPECT_TRUE(is_fused(schedule));
    return schedule.launches.size();
  };
  EXPECT_LE(launches(circular(f32, {16, 177147}, {9})), 3);
  EXPECT_LE(launches(circular(f32, {16, 100003}, {9})), 5);
  EXPECT_LE(launches(matrix(f32, 64, 1 << 16)), 3);
}

}  // namespace
}  // namespace ringlet::testing
