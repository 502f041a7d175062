// Scratch stays within the size of the data even for a lone item with axes too long for one tile.
#include "conformance/random_spec.hpp"
#include "conformance/reference.hpp"
#include "kernels/interpreted.hpp"
#include "kernels/profiles.hpp"
#include "plan/tiling.hpp"
#include "ringlet/error.hpp"
#include "support/environment.hpp"
#include "support/problem_reference.hpp"

namespace ringlet::testing {
namespace {

using conformance::Random;

// The greatest length up to `limit` whose period is smooth.
std::int64_t smooth_below(const TransformSpec& spec, std::int64_t limit, bool odd) {
  const auto suits = [&](std::int64_t n) {
    return conformance::is_smooth(conformance::period_of(spec, n)) && (n % 2 == 1 || !odd);
  };
  std::int64_t length = std::max<std::int64_t>(limit, spec.type == 1 ? 3 : 1);
  while (!suits(length)) --length;
  return length;
}

// One or more long axes among short ones, or one line of up to `most_points`. Its cap is its size.
TransformSpec lone_item(std::uint64_t seed, std::int64_t long_axis, std::int64_t most_points) {
  Random random(seed, 0x5c);
  TransformSpec spec;
  conformance::choose_kind(random, spec);
  const int count = random.pick({1, 1, 2, 2, 3});
  std::int64_t room = most_points;
  for (int axis = 0; axis < count; ++axis) {
    const bool is_long = room >= long_axis && (axis == 0 || random.chance(0.4));
    const std::int64_t limit =
        is_long ? random.log_between(long_axis, count == 1 ? room : 2 * long_axis)
                : random.log_between(1, std::clamp<std::int64_t>(room, 1, 20));
    spec.lengths.push_back(smooth_below(spec, limit, random.chance(0.5)));
    spec.axes.push_back(axis);
    room /= spec.lengths.back();
  }
  random.shuffle(spec.lengths);
  spec.input.shape = spec.lengths;
  if (spec.kind == Transform::irfft) spec.input.shape.back() = spec.lengths.back() / 2 + 1;
  conformance::choose_layouts(random, spec);
  spec.max_scratch_bytes = conformance::working_bytes(spec);
  return spec;
}

void expect_within_cap(const TransformSpec& spec, const DeviceProfile& profile) {
  for (const TransformProblem& problem : detail::check_transform(spec).problems) {
    try {
      const plan::Schedule schedule =
          plan::schedule(problem, profile, {.max_scratch_bytes = spec.max_scratch_bytes});
      EXPECT_LE(schedule.scratch_bytes, conformance::working_bytes(spec));
    } catch (const Error& error) {
      ADD_FAILURE() << conformance::describe(spec) << "\n" << error.what();
    }
  }
}

TEST(LoneItems, NeedNoMoreScratchThanTheirData) {
  for (const char* name : {"tiny", "android-baseline", "hopper-cuda"}) {
    DeviceProfile profile = test_profile(name);
    // Any size can be planned, with no vast list of launches.
    profile.max_binding_bytes = std::int64_t{1} << 50;
    profile.max_groups = std::int64_t{1} << 30;
    profile.float64 = true;
    const std::int64_t capacity = plan::tile_capacity(Scalar::f32, profile);
    const int count = (profile.max_threads > 256 ? 100 : 600) / (quick_run() ? 10 : 1);
    for (int turn = 0; turn < count; ++turn) {
      const std::uint64_t seed = sample_seed() * 1000 + turn;
      SCOPED_TRACE(std::string(name) + ", seed " + std::to_string(seed));
      expect_within_cap(lone_item(seed, capacity, 8 * capacity * capacity), profile);
    }
  }
}

// Its tiles hold so little that lines of a few thousand points take three passes.
DeviceProfile minute_profile() {
  DeviceProfile profile = test_profile("tiny");
  profile.max_shared_bytes = 256;
  profile.max_groups = 1000;
  return profile;
}

void expect_right_within_cap(TransformSpec spec, const DeviceProfile& profile) {
  spec.max_scratch_bytes = conformance::working_bytes(spec);
  expect_within_cap(spec, profile);
  const conformance::Outcome outcome = conformance::check({spec}, interpreted(profile));
  EXPECT_TRUE(outcome.passed()) << conformance::describe(spec) << "\n" << outcome.failure;
}

TEST(LoneItems, AreRightWithinThatScratch) {
  for (int turn = 0; turn < (quick_run() ? 20 : 150); ++turn) {
    const std::uint64_t seed = sample_seed() * 1000 + turn;
    SCOPED_TRACE(seed);
    expect_right_within_cap(lone_item(seed, 100, 20000), minute_profile());
  }
}

TEST(LoneItems, OfTypeOneAreRightWithEachKindOfHalf) {
  for (const std::int64_t half_period : {512, 630, 675, 6561}) {
    for (const bool sine : {false, true}) {
      for (const DType dtype : {DType::float32, DType::float16}) {
        expect_right_within_cap({.kind = sine ? Transform::dst : Transform::dct,
                                 .input = {dtype, {half_period + (sine ? -1 : 1)}},
                                 .norm = Norm::ortho,
                                 .type = 1,
                                 .in_place = half_period != 630},
                                minute_profile());
      }
    }
  }
}

TEST(LoneItems, OfOddLengthAreRightInPlaceInThreePasses) {
  constexpr std::int64_t n = 6615;
  const TransformSpec forward{
      .kind = Transform::rfft, .input = padded_real_layout(DType::float32, {n}), .in_place = true};
  expect_right_within_cap(forward, minute_profile());
  expect_right_within_cap(
      {.kind = Transform::irfft, .input = output_layout(forward), .lengths = {n}, .in_place = true},
      minute_profile());
  for (int type = 2; type <= 4; ++type) {
    expect_right_within_cap(
        {.kind = Transform::dst, .input = {DType::float32, {n}}, .type = type, .in_place = true},
        minute_profile());
  }
}

TEST(LoneItems, KeepTheirStepsPositions) {
  DeviceProfile profile = minute_profile();
  profile.max_buffers = 8;
  const auto weighed = [](const char* name, const Shape& shape) {
    return [=](const step::Expr& x) {
      return x * step::array(name, {DType::float32, shape}) *
             (1 + step::index(0) + step::index(-1));
    };
  };
  for (TransformSpec spec : std::vector<TransformSpec>{
           {.kind = Transform::rfft, .input = {DType::float32, {100, 12}}},
           {.kind = Transform::irfft, .input = {DType::complex64, {72, 81}}},
           {.kind = Transform::dct, .input = {DType::float32, {9, 150}}},
           {.kind = Transform::dst, .input = {DType::float32, {255}}, .type = 1, .in_place = true},
           {.kind = Transform::dct,
           .input = {DType::float32, {3, 129}},
           .type = 1,
           .in_place = true}}) {
    SCOPED_TRACE(conformance::describe(spec));
    const std::size_t data = conformance::working_bytes(spec);
    spec.store = weighed("after", output_layout(spec).shape);
    spec.load = weighed("before", spec.input.shape);
    const TransformProblem problem = detail::check_transform(spec).problems.at(0);
    const plan::Schedule schedule = plan::schedule(problem, profile, {.max_scratch_bytes = data});
    EXPECT_EQ("", check_problem(problem, 1,
                                [&](auto arguments) { interpret(schedule, profile, arguments); }));
  }
}

}  // namespace
}  // namespace ringlet::testing
