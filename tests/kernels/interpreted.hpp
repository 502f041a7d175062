#pragma once

#include <gtest/gtest.h>

#include "api/transform_problem.hpp"
#include "conformance/check.hpp"
#include "support/run_schedule.hpp"

namespace ringlet::testing {

inline conformance::Planner interpreted(const DeviceProfile& profile, plan::Options options = {},
                                        Order order = Order::forward) {
  return [=](const TransformSpec& spec) mutable {
    if (spec.max_scratch_bytes) options.max_scratch_bytes = *spec.max_scratch_bytes;
    std::vector<plan::Schedule> schedules;
    conformance::Runner runner;
    for (const TransformProblem& problem : detail::check_transform(spec).problems) {
      const plan::Schedule& schedule =
          schedules.emplace_back(plan::schedule(problem, profile, options));
      runner.scratch_bytes = std::max<std::size_t>(runner.scratch_bytes, schedule.scratch_bytes);
      runner.passes = schedule.passes.size();
    }
    runner.run = [=](const conformance::Arguments& arguments) {
      for (const plan::Schedule& schedule : schedules)
        interpret(schedule, profile, arguments, order);
    };
    return runner;
  };
}

// `--gtest_shuffle` with a seed explores other samples.
inline std::uint64_t sample_seed() {
  return GTEST_FLAG_GET(shuffle) ? ::testing::UnitTest::GetInstance()->random_seed() : 1;
}

}  // namespace ringlet::testing
