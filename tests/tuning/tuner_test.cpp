#include "runtime/tuner.hpp"

#include <cmath>

#include "api/planning.hpp"
#include "api/state.hpp"
#include "runtime/agreement.hpp"
#include "runtime/archive.hpp"
#include "tuning/fixture.hpp"

namespace ringlet {
namespace {

using runtime::Program;
using testing::checked_result;
using testing::rows_of;

// No test waits this long: the variants run out first.
constexpr TuneOptions unhurried{.seconds = 3600};

bool says(const Plan& plan, const char* words) {
  return plan.explain().find(words) != std::string::npos;
}

TransformSpec tuned(TransformSpec spec, TuneOptions options = unhurried) {
  spec.tune = options;
  return spec;
}

using TunedPlans = testing::CacheTest;
RINGLET_ON_EVERY_DEVICE(TunedPlans);

TEST_P(TunedPlans, GiveTheSumOf128OnesAndLeaveTheInputAlone) {
  const Plan plan = plan_transform(tuned({.input = {DType::complex64, {128}}}), reopened());
  EXPECT_PRED2(says, plan, "tuning: ");
  testing::Complexes ones(128, 1);
  testing::Complexes bins(128);
  plan.run({ones, bins});
  EXPECT_EQ(ones, testing::Complexes(128, 1));
  EXPECT_EQ(bins[0], std::complex<float>(128));
  for (std::size_t k = 1; k < bins.size(); ++k) EXPECT_LT(std::abs(bins[k]), 1e-5) << k;
}

TEST_P(TunedPlans, RefuseOptionsThatMeanNothing) {
  for (const TuneOptions options : {TuneOptions{-1}, {std::nan("")}, {0, true}}) {
    EXPECT_TRUE(testing::refuses({"tune.seconds"},
                                 [&] { plan_transform(tuned(rows_of(2, 8), options), device()); }));
  }
  EXPECT_TRUE(testing::refuses({"tune.seconds", "profile"},
                               [] { explain(tuned(rows_of(2, 8)), "hopper-cuda"); }));
}

class Tuner : public testing::CacheTest {
 protected:
  [[nodiscard]] runtime::Executor& executor() const {
    return *detail::Access::state(device())->executor;
  }

  // Whether the tuner accepts the default schedule once `change` is made to it.
  bool accepts(const detail::Task& task, const std::function<void(plan::Schedule&)>& change) const {
    const runtime::Problem& problem = task.problems.back();
    auto standard = executor().load(problem, {});
    auto rival = std::make_shared<Program>(*standard);
    change(rival->schedule);
    const std::vector<runtime::Trial> trials = runtime::try_candidates(
        executor(), problem, {{0, [&] { return standard; }}, {1, [&] { return rival; }}},
        runtime::Deadline::max());
    EXPECT_TRUE(trials.at(0).eligible);
    return trials.at(1).eligible;
  }
};
RINGLET_ON_DEVICES(Tuner, testing::unnarrowed_gpus());

TEST_P(Tuner, SavesAChoiceThatLaterPlansUse) {
  const TransformSpec spec = rows_of(64, 60);
  EXPECT_FALSE(says(plan_transform(spec, reopened()), "tuning"));
  const Plan first = plan_transform(tuned(spec), reopened());
  EXPECT_PRED2(says, first, "and saved it");
  EXPECT_FALSE(says(first, "rejected")) << first.explain();
  for (const TransformSpec& later : {spec, tuned(spec)}) {
    const Plan plan = plan_transform(later, reopened());
    EXPECT_PRED2(says, plan, "as saved earlier");
    EXPECT_EQ(checked_result(spec, plan), checked_result(spec, first));
  }
  EXPECT_PRED2(says, plan_transform(tuned(spec, {3600, true}), reopened()), "and saved it");
  EXPECT_FALSE(says(plan_transform(rows_of(65, 60), reopened()), "tuning"));
}

TEST_P(Tuner, KeepsToItsBudgetAndToTheLimitsOnMemory) {
  const Plan hurried = plan_transform(tuned(rows_of(64, 60), {1e-9}), reopened());
  EXPECT_PRED2(says, hurried, "the time ran out");
  checked_result(rows_of(64, 60), hurried);

  TransformSpec capped = tuned(rows_of(4, 16));
  capped.max_scratch_bytes = 0;
  const Plan plan = plan_transform(capped, device());
  EXPECT_EQ(plan.scratch_bytes(), 0);
  EXPECT_PRED2(says, plan, "could not save it");

  const Device small = open_with("off", {.memory_limit = 4096});
  EXPECT_TRUE(testing::throws(ErrorCode::out_of_memory, {"tune.seconds", "memory_limit"},
                              [&] { plan_transform(tuned(rows_of(64, 60)), small); }));
}

// As after a change of the planner: the variant's number no longer means what was timed.
TEST_P(Tuner, IgnoresAStaleChoice) {
  const TransformSpec spec = rows_of(64, 60);
  const std::string key = executor().key_of(detail::task_of(spec).problems[0], {});
  for (const std::int32_t variant : {1, -1, 1000}) {
    executor().store().put(runtime::Shelf::tuning, key,
                           runtime::archived(variant, std::uint64_t{7}));
    const Plan plan = plan_transform(spec, device());
    EXPECT_FALSE(says(plan, "tuning"));
    checked_result(spec, plan);
  }
}

TEST_P(Tuner, RejectsAScheduleThatDisagrees) {
  const auto same = [](plan::Schedule&) {};
  const auto idle = [](plan::Schedule& schedule) { schedule.launches.pop_back(); };
  TransformSpec spec = rows_of(64, 64);
  spec.norm = Norm::ortho;
  const auto rescaled = [](plan::Schedule& schedule) {
    for (double& parameter : schedule.launches.back().parameters) {
      if (parameter == 0.125) parameter *= 1 + 0x1p-20;
    }
  };
  for (const bool in_place : {false, true}) {
    spec.in_place = in_place;
    EXPECT_TRUE(accepts(detail::task_of(spec), same));
    EXPECT_FALSE(accepts(detail::task_of(spec), rescaled));
    EXPECT_FALSE(accepts(detail::task_of(spec), idle));
  }
  const RegistrationSpec images{
      {DType::uint8, {1, 16, 16}}, {DType::float32, {3, 16, 16}}, true, false};
  EXPECT_TRUE(accepts(detail::task_of(images), same));
  EXPECT_FALSE(accepts(detail::task_of(images), idle));
}

TEST_P(Tuner, NeverAsksForScratchThatTheDefaultDoesWithout) {
  EXPECT_FALSE(accepts(detail::task_of(rows_of(4, 16)),
                       [](plan::Schedule& schedule) { schedule.scratch_bytes = 256; }));
}

TEST_P(Tuner, TakesEveryKindOfJob) {
  const Layout signals{DType::float32, {3, 100}};
  const ConvolutionSpec filter{.input = signals,
                               .kernel = Layout{DType::float32, {1, 9}},
                               .mode = ConvolutionMode::same,
                               .axes = {1},
                               .tune = unhurried};
  const StftSpec frames{.input = signals, .framing = {.window_length = 16}, .tune = unhurried};
  const TransformSpec halves{
      .kind = Transform::rfft, .input = {DType::float16, {5, 12}}, .axes = {1}, .tune = unhurried};
  const RegistrationSpec pairs{
      .reference = signals, .moved = signals, .batch = true, .tune = unhurried};
  for (const Plan& plan : {plan_convolution(filter, device()), plan_stft(frames, device()),
                           plan_transform(halves, device()), plan_registration(pairs, device())}) {
    EXPECT_PRED2(says, plan, "tuning: ");
    EXPECT_FALSE(says(plan, "rejected")) << plan.explain();
  }
}

TEST(Agreement, NoiseIsUniformInEveryFloatingType) {
  constexpr std::int64_t count = 30'000;
  for (const Scalar scalar : {Scalar::f16, Scalar::bf16, Scalar::f32, Scalar::f64}) {
    const std::vector<std::byte> one = runtime::noise(scalar, count, 1);
    const runtime::Difference found =
        runtime::compare(scalar, one, runtime::noise(scalar, count, 2));
    EXPECT_NEAR(found.squared_size / count, 1.0 / 3, 0.01);
    EXPECT_NEAR(found.squared_error / count, 2.0 / 3, 0.02);
    EXPECT_EQ(runtime::compare(scalar, one, one).largest, 0);
  }
}

}  // namespace
}  // namespace ringlet
