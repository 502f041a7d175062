// The conformance suite on the interpreter, which watches every access of every kernel.
#include <gtest/gtest.h>

#include "conformance/check.hpp"
#include "conformance/reference.hpp"
#include "core/error.hpp"
#include "kernels/interpreted.hpp"
#include "kernels/profiles.hpp"
#include "support/environment.hpp"
#include "support/problem_reference.hpp"
#include "support/random_problems.hpp"
#include "support/run_schedule.hpp"

namespace ringlet::testing {
namespace {

// Runners-up must be as right as winners, or a change to the cost model could break a result.
plan::Options options_for(int turn) {
  return {.aligned = turn % 5 != 4, .alternative = turn % 2 * (turn % 23)};
}

class Interpreted : public ::testing::TestWithParam<std::string> {
 protected:
  void expect_conforms(const conformance::Case& test, const plan::Options& options = {}) const {
    if (conformance::needs_float64(test.spec) && !profile_.float64) return;
    const conformance::Outcome outcome = conformance::check(test, interpreted(profile_, options));
    EXPECT_TRUE(outcome.passed()) << conformance::describe(test.spec) << "\n" << outcome.failure;
  }

  DeviceProfile profile_ = test_profile(GetParam());
};

INSTANTIATE_TEST_SUITE_P(, Interpreted,
                         ::testing::Values("tiny", "android-baseline", "hopper-cuda"),
                         [](const auto& info) {
                           return info.param.substr(0, info.param.find('-'));
                         });

TEST_P(Interpreted, SampleOfTheSuite) {
  const std::uint64_t seed = sample_seed();
  int turn = 0;
  for (const conformance::CaseId id : conformance::sample_cases(quick_run() ? 40 : 300, seed)) {
    SCOPED_TRACE(conformance::name_of(id));
    expect_conforms(conformance::make_case(id, seed, GetParam() == "tiny" ? 4096 : 1 << 16),
                    options_for(turn++));
  }
}

TEST_P(Interpreted, EveryKindAtTheShortestLengths) {
  for (std::int64_t n = 1; n <= (quick_run() ? 3 : 9); ++n) {
    for (const Transform kind : {Transform::fft, Transform::rfft, Transform::irfft}) {
      const DType dtype = kind == Transform::rfft ? DType::float32 : DType::complex64;
      expect_conforms({{.kind = kind, .input = {dtype, {64, n, n}}, .lengths = {n, n}}});
    }
    for (const Transform kind : {Transform::dct, Transform::dst}) {
      for (int type = kind == Transform::dct && n == 1 ? 2 : 1; type <= 4; ++type) {
        expect_conforms({{.kind = kind,
                          .input = {DType::float32, {512, n}},
                          .axes = {1},
                          .norm = Norm::ortho,
                          .type = type}});
      }
    }
  }
}

// Each strategy for a long axis, with each kind of line.
using InterpretedOnTiny = Interpreted;
INSTANTIATE_TEST_SUITE_P(, InterpretedOnTiny, ::testing::Values("tiny"));

TEST_P(InterpretedOnTiny, LongLines) {
  for (const std::int64_t n : {512, 1009, 1215, 2 * 1009, 3 * 211, 30030}) {
    if (quick_run() && n > 1215) continue;
    for (const Transform kind : {Transform::ifft, Transform::rfft, Transform::irfft}) {
      const DType dtype = kind == Transform::rfft ? DType::float32 : DType::complex64;
      expect_conforms({{.kind = kind, .input = {dtype, {2, n}}, .lengths = {n}}});
    }
    for (int type = 1; type <= 4 && n < 30030; ++type) {
      for (const Transform kind : {Transform::dct, Transform::dst}) {
        expect_conforms(
            {{.kind = kind, .input = {DType::float32, {n, 3}}, .axes = {0}, .type = type}});
      }
    }
  }
}

TEST_P(Interpreted, StepsFramesAndFilters) {
  const ProblemLimits limits{GetParam() == "tiny" ? 700 : 96, 3000, profile_.float64};
  const int count = quick_run() ? 60 : 400;
  for (int turn = 0; turn < count; ++turn) {
    const std::uint64_t seed = sample_seed() * 1000 + turn;
    const TransformProblem problem = random_problem(seed, limits);
    SCOPED_TRACE(concat("seed ", seed, ": ", describe(problem)));
    try {
      const plan::Schedule schedule = plan::schedule(problem, profile_, options_for(turn));
      EXPECT_EQ("", check_problem(problem, seed, [&](auto arguments) {
                  interpret(schedule, profile_, arguments);
                }));
    } catch (const std::exception& fault) {
      ADD_FAILURE() << fault.what();
    }
  }
}

}  // namespace
}  // namespace ringlet::testing
