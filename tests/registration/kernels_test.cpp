// The GPU's kernels on the interpreter, which watches every access, and before the vendors' tools.
#include "api/registration_problem.hpp"
#include "emit/ptx.hpp"
#include "emit/spirv.hpp"
#include "kernels/generate.hpp"
#include "kernels/profiles.hpp"
#include "registration/scenes.hpp"
#include "support/code_checks.hpp"
#include "support/run_schedule.hpp"

namespace ringlet::testing {
namespace {

plan::Schedule schedule_of(const RegistrationSpec& spec, const DeviceProfile& profile) {
  plan::Options options;
  if (spec.max_scratch_bytes) options.max_scratch_bytes = *spec.max_scratch_bytes;
  return plan::schedule(detail::check_registration(spec).problems.at(0), profile, options);
}

RegistrationSpec spec_for(const Shape& stack, bool subpixel) {
  return {{DType::float32, stack}, {DType::float32, stack}, true, subpixel};
}

void expect_as_on_cpu(const RegistrationSpec& spec, Scenes& scenes, const std::string& name) {
  const Plan cpu = plan_registration(spec, "cpu");
  std::vector<float> expected(cpu.arguments().back().layout.size());
  cpu.run({scenes.reference, scenes.moved, expected});

  std::vector<float> rows(expected.size());
  const auto bytes = [](auto& all) {
    return std::as_writable_bytes(std::span(all.data(), all.size()));
  };
  const std::vector<std::span<std::byte>> arguments{bytes(scenes.reference), bytes(scenes.moved),
                                                    bytes(rows)};
  const DeviceProfile profile = test_profile(name);
  interpret(schedule_of(spec, profile), profile, arguments);
  expect_same(read_registrations(spec, rows), read_registrations(spec, expected), 1e-3F);
}

struct Case {
  std::string profile;
  Shape shape;
  bool on_chip = false;
  Shape max_shift;
};

TEST(Interpreted, EveryRankOnChipAndInPasses) {
  const std::vector<Case> all{{"tiny", {45}, true},
                              {"tiny", {1001}},
                              {"tiny", {9, 10}, true},
                              {"tiny", {27, 33}},
                              {"tiny", {24, 40}, false, {1, 2}},
                              {"tiny", {421, 5}},
                              {"tiny", {5, 901}},
                              {"tiny", {700, 1}},
                              {"tiny", {9, 11, 17}},
                              {"tiny", {70, 6, 9}, false, {3, 0, 1}},
                              {"tiny", {20, 1, 24}},
                              {"android-baseline", {300}, true, {7}},
                              {"android-baseline", {17, 19}, true},
                              {"android-baseline", {75, 90}},
                              {"android-baseline", {9, 10, 16}, true, {1}},
                              {"android-baseline", {16, 20, 24}},
                              {"hopper-cuda", {64, 64}, true},
                              {"hopper-cuda", {128, 128}, true},
                              {"hopper-cuda", {16, 16, 16}, true},
                              {"hopper-cuda", {130, 200}},
                              {"hopper-cuda", {20001}}};
  for (std::size_t index = 0; index < all.size(); index += quick_run() ? 4 : 1) {
    const Case& test = all[index];
    SCOPED_TRACE(test.profile + ::testing::PrintToString(test.shape));
    Scenes scenes = texture_pairs(2, test.shape, 2, 0.5F);
    for (const bool subpixel : {false, true}) {
      RegistrationSpec spec = spec_for(scenes.moved.shape(), subpixel);
      spec.max_shift = test.max_shift;
      EXPECT_EQ(schedule_of(spec, test_profile(test.profile)).passes.size() == 1, test.on_chip);
      expect_as_on_cpu(spec, scenes, test.profile);
    }
  }
}

// The pass over the rows transforms them before it knows the images' means and sizes.
TEST(Interpreted, PicturesByRowsWithAnyPixels) {
  using Change = std::function<float(float pixel, std::int64_t row)>;
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const std::vector<Change> changes{
      [](float pixel, std::int64_t) { return pixel * 1e-25F; },
      [](float pixel, std::int64_t) { return pixel * 1e25F; },
      [](float pixel, std::int64_t) { return pixel * 1e37F; },
      [](float pixel, std::int64_t) { return pixel + 1000; },
      [](float, std::int64_t) { return 3.0F; },
      [](float pixel, std::int64_t row) { return row < 13 ? pixel : 0; },
      [](float pixel, std::int64_t row) { return row == 20 ? infinity : pixel; },
      [](float pixel, std::int64_t row) { return row == 0 ? std::nanf("") : pixel; }};
  for (std::size_t index = 0; index < changes.size(); ++index) {
    SCOPED_TRACE(index);
    Scenes scenes = texture_pairs(2, {27, 33}, 2, 0.5F);
    for (std::int64_t i = 0; i < 27 * 33; ++i) {
      scenes.moved.data()[i] = changes[index](scenes.moved.data()[i], i / 33);
    }
    const RegistrationSpec spec = spec_for(scenes.moved.shape(), index % 2 == 0);
    EXPECT_NE(
        plan::describe(*schedule_of(spec, test_profile("tiny")).passes.front()).find("by rows"),
        std::string::npos);
    expect_as_on_cpu(spec, scenes, "tiny");
  }
}

TEST(Interpreted, WindowsWholeAndInChunks) {
  Scenes scenes = texture_pairs(2, {36, 41}, 2, 0.5F);
  RegistrationSpec spec = spec_for(scenes.moved.shape(), false);
  spec.window = {24, 20};
  spec.step = {11, 7};
  expect_as_on_cpu(spec, scenes, "android-baseline");
  // From all sixteen windows at once down to part of a row of them.
  const std::int64_t whole = schedule_of(spec, test_profile("tiny")).scratch_bytes;
  for (const int parts : {1, 3, 10}) {
    spec.max_scratch_bytes = whole / parts;
    EXPECT_LE(schedule_of(spec, test_profile("tiny")).scratch_bytes, whole / parts);
    expect_as_on_cpu(spec, scenes, "tiny");
  }
}

TEST(Traffic, OfLargeImagesIsFourTimesTheirPixels) {
  for (const std::int64_t side : {256, 512, 1024}) {
    std::int64_t bytes = 0;
    const plan::Schedule schedule =
        schedule_of(spec_for({8, side, side}, false), named_profile("hopper-cuda"));
    for (const plan::Launch& launch : schedule.launches) bytes += launch.traffic_bytes;
    EXPECT_LE(bytes, (side + 1) * side * 8 * 2 * 4 * 4);
  }
}

TEST(Code, PassesSpirvVal) {
  if (!have_spirv_val() && !under_ci()) GTEST_SKIP() << "spirv-val is not installed";
  const DeviceProfile profile = named_profile("android-baseline");
  for (const Shape& stack : {Shape{9, 100}, Shape{9, 8, 9, 10}, Shape{9, 30, 40, 50}}) {
    for (const auto& pass : schedule_of(spec_for(stack, true), profile).passes) {
      const ToolReport report =
          check_with_spirv_val(emit::to_spirv(kernels::generate(*pass, profile).kernel));
      EXPECT_TRUE(report.accepted) << plan::describe(*pass) << '\n' << report.output;
    }
  }
}

TEST(Code, PassesPtxasAndHardlySpills) {
  if (!have_ptxas() && !under_ci()) GTEST_SKIP() << "ptxas is not installed";
  const DeviceProfile profile = named_profile("hopper-cuda");
  for (const RegistrationSpec& spec :
       {spec_for({1024, 128, 128}, true), spec_for({64, 512, 512}, false)}) {
    for (const auto& pass : schedule_of(spec, profile).passes) {
      const PtxasReport report =
          check_with_ptxas(emit::to_ptx(kernels::generate(*pass, profile).kernel));
      EXPECT_TRUE(report.accepted) << plan::describe(*pass) << '\n' << report.output;
      EXPECT_LE(report.spill_bytes, 256) << plan::describe(*pass);
    }
  }
}

}  // namespace
}  // namespace ringlet::testing
