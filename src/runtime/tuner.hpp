// Picks among a problem's schedules by timing them. It only ever names a variant for the planner to
// make, so a choice that has gone stale can cost time, but never a result.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/executor.hpp"

namespace ringlet::runtime {

using Deadline = std::chrono::steady_clock::time_point;

// A wish that a problem be tuned.
struct Tuning {
  Deadline deadline;
  bool again = false;  // Even if it has a saved choice.
};

struct Choice {
  int variant = 0;
  std::string report;  // Lines for `explain`. Empty if no tuning had a part in it.
};

// The saved choice if there is one, unless `tuning` asks for another. Else it tunes, if asked to.
Choice choose_variant(Executor& executor, const Problem& problem, const plan::Options& options,
                      const std::optional<Tuning>& tuning);

// One of a problem's schedules, of which variant 0 is the default.
struct Candidate {
  int variant = 0;
  std::function<std::shared_ptr<const Program>()> load;
};

struct Trial {
  int variant = 0;
  std::optional<double> seconds;  // Unset if it was not reached, or was rejected.
  bool eligible = false;
  std::string remark;
};

// One for each candidate. The first is the standard that the others must agree with.
std::vector<Trial> try_candidates(Executor& executor, const Problem& problem,
                                  const std::vector<Candidate>& candidates, Deadline deadline);

}  // namespace ringlet::runtime
