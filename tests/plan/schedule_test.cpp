// What the planner promises about its schedules. tests/kernels checks their results.
#include <gtest/gtest.h>

#include <numeric>

#include "api/transform_problem.hpp"
#include "core/numbers.hpp"
#include "plan/factorization.hpp"
#include "plan/pass.hpp"
#include "plan/variants.hpp"
#include "ringlet/error.hpp"

namespace ringlet::plan {
namespace {

Schedule planned(const TransformSpec& spec, const char* profile = "hopper-cuda",
                 const Options& options = {}) {
  return schedule(detail::check_transform(spec).problems.at(0), named_profile(profile), options);
}

TransformSpec batch_of(std::int64_t count, const Shape& lengths, Transform kind = Transform::fft) {
  Shape shape{count};
  shape.insert(shape.end(), lengths.begin(), lengths.end());
  const bool complex = kind == Transform::fft || kind == Transform::irfft;
  return {.kind = kind,
          .input = {complex ? DType::complex64 : DType::float32, shape},
          .lengths = lengths};
}

std::int64_t traffic_of(const Schedule& schedule) {
  std::int64_t bytes = 0;
  for (const Launch& launch : schedule.launches) bytes += launch.traffic_bytes;
  return bytes;
}

TEST(Schedule, WhatFitsOnChipTakesOnePassAndNoScratch) {
  for (const Shape& lengths : {Shape{16384}, {10000}, {4099}, {128, 128}, {16, 16, 16}}) {
    for (const Transform kind : {Transform::fft, Transform::rfft, Transform::irfft}) {
      const Schedule schedule = planned(batch_of(4096, lengths, kind));
      EXPECT_EQ(schedule.launches.size(), 1) << ::testing::PrintToString(lengths);
      EXPECT_EQ(schedule.scratch_bytes, 0);
    }
  }
}

constexpr Options unjoined{.variant = static_cast<int>(Joints::none)};

TEST(Schedule, ALongLineWorksInItsOutput) {
  for (const Transform kind : {Transform::fft, Transform::rfft, Transform::irfft}) {
    const Schedule schedule = planned(batch_of(64, {1 << 20}, kind), "hopper-cuda", unjoined);
    EXPECT_EQ(schedule.launches.size(), 2);
    EXPECT_EQ(schedule.scratch_bytes, 0);
    EXPECT_TRUE(planned(batch_of(64, {1 << 20}, kind)).only_counters);
  }
}

TEST(Schedule, ALoneLongRealLineOfOddLengthTakesNoMoreScratchThanItself) {
  for (const Transform kind :
       {Transform::rfft, Transform::irfft, Transform::dct, Transform::idst}) {
    EXPECT_EQ(planned(batch_of(1, {59049}, kind)).scratch_bytes, 59049 * 4);
  }
  TransformSpec type_four = batch_of(1, {59049}, Transform::dst);
  type_four.type = 4;
  EXPECT_EQ(planned(type_four).scratch_bytes, 59049 * 4);
}

TEST(Schedule, CountsAndScalesShareAKernel) {
  TransformSpec other = batch_of(100001, {256});
  other.norm = Norm::ortho;
  EXPECT_EQ(describe(*planned(batch_of(70000, {256})).passes.at(0)),
            describe(*planned(other).passes.at(0)));
}

TEST(Schedule, ZerosAreNeverMoved) {
  const TransformSpec padded{.input = {DType::complex64, {100, 100}}, .lengths = {2048, 2048}};
  // The rows that hold data, then all columns.
  EXPECT_EQ(traffic_of(planned(padded)), 8 * (100 * 100 + 2 * 100 * 2048 + 2048 * 2048));
}

TEST(Schedule, ACapIsMetInChunksOrRefusedWithTheLeast) {
  TransformSpec spec = batch_of(10, {1 << 16});
  spec.in_place = true;
  constexpr std::int64_t line = 8 << 16;
  EXPECT_EQ(planned(spec).scratch_bytes, 0);  // A cluster holds each line.
  const auto capped = [&](std::int64_t cap) {
    Options options = unjoined;
    options.max_scratch_bytes = cap;
    return planned(spec, "hopper-cuda", options);
  };
  EXPECT_EQ(planned(spec, "hopper-cuda", unjoined).scratch_bytes, 10 * line);
  EXPECT_EQ(capped(3 * line).scratch_bytes, 3 * line);
  try {
    capped(line - 1);
    FAIL() << "an impossible cap was accepted";
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::unsupported);
    EXPECT_NE(std::string(error.what()).find("at least 524288"), std::string::npos) << error.what();
  }
}

TEST(Schedule, KeepsToASmallDevicesBindingsAndGrid) {
  const DeviceProfile profile = named_profile("android-baseline");
  const Schedule schedule = planned(batch_of(1 << 22, {64}), "android-baseline");
  EXPECT_EQ(traffic_of(schedule), std::int64_t{2} << 31);
  for (const Launch& launch : schedule.launches) {
    EXPECT_LE(launch.groups, profile.max_groups);
    for (const Binding& range : launch.bindings)
      EXPECT_LE(range.end - range.begin, profile.max_binding_bytes);
  }
}

TEST(Schedule, AddressesWidenOnlyForVastArrays) {
  const auto is_wide = [](const Schedule& schedule) {
    return std::get<Sweep>(schedule.passes.at(0)->kernel).wide;
  };
  EXPECT_FALSE(is_wide(planned(batch_of(1 << 18, {1024}))));
  EXPECT_TRUE(is_wide(planned(batch_of(1 << 22, {1024}))));
}

TEST(Factorings, CoverTheirLengthWithSmallButterflies) {
  for (int length = 1; length <= 2100; ++length) {
    const std::vector<Factoring> all = factorings(length);
    ASSERT_FALSE(all.empty()) << length;
    for (const Factoring& factoring : all) {
      const int product = Dft{length, factoring}.padded_length();
      ASSERT_TRUE(product == length || (product >= 2 * length - 2 &&
                                        largest_prime_factor(length) > largest_smooth_prime))
          << length;
      for (const Factor& factor : factoring) {
        const int inner =
            std::accumulate(factor.rader.begin(), factor.rader.end(), 1, std::multiplies<>());
        ASSERT_TRUE(factor.rader.empty() ? factor.radix <= max_radix : inner == factor.radix - 1)
            << length;
      }
    }
  }
}

}  // namespace
}  // namespace ringlet::plan
