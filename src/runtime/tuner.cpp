#include "runtime/tuner.hpp"

#include <algorithm>
#include <iomanip>
#include <map>

#include "core/error.hpp"
#include "runtime/archive.hpp"
#include "runtime/parallel.hpp"
#include "runtime/test_bed.hpp"

namespace ringlet::runtime {
namespace {

using Clock = std::chrono::steady_clock;

constexpr const char* out_of_time = "not tried: the time ran out";
// A smaller gain is within the noise of the timing.
constexpr double least_gain = 1.02;

// The fingerprint tells whether the variant still means the schedule that was timed.
struct SavedChoice {
  std::int32_t variant = 0;
  std::uint64_t fingerprint = 0;
};

plan::Options with_variant(plan::Options options, int variant) {
  options.variant = variant;
  return options;
}

// Nothing if the planner has no such schedule, as where it would exceed the cap on scratch.
std::optional<std::uint64_t> fingerprint(Executor& executor, const Problem& problem,
                                         const plan::Options& options) {
  try {
    return checksum(archived(executor.outline(problem, options)));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::unsupported) throw;
    return std::nullopt;
  }
}

std::optional<int> saved_variant(Executor& executor, const Problem& problem,
                                 const plan::Options& options) {
  const Stored stored = executor.store().find(Shelf::tuning, executor.key_of(problem, options));
  SavedChoice saved;
  if (!unarchive(stored.value, saved) || saved.variant < 0 ||
      saved.variant >= plan::variant_count ||
      fingerprint(executor, problem, with_variant(options, saved.variant)) != saved.fingerprint) {
    return std::nullopt;
  }
  return saved.variant;
}

// A program may give no scratch to a plan that needs none, and tuning must not break it.
bool needs_scratch(const Program& program) {
  return program.schedule.scratch_bytes > 0 && !program.schedule.only_counters;
}

// The default's refusal is the plan's. Another's only leaves that one out.
void attempt(Trial& trial, const std::function<void()>& step) {
  try {
    step();
  } catch (const Error& error) {
    const bool too_much =
        error.code() == ErrorCode::unsupported || error.code() == ErrorCode::out_of_memory;
    if (trial.variant == 0 || !too_much) throw;
    trial.remark = concat("left out: ", error.what());
  }
}

void try_rival(TestBed& bed, const Program& standard, const Program& rival, Trial& trial) {
  const double excess = bed.disagreement(rival);
  if (!(excess <= 1)) {
    trial.remark = concat("rejected: it differs from the default by ", std::setprecision(3), excess,
                          " times what the accuracy promise allows");
    return;
  }
  trial.seconds = bed.seconds(rival);
  trial.eligible = needs_scratch(standard) || !needs_scratch(rival);
  trial.remark = trial.eligible ? "" : "left out: it needs scratch, where the default does not";
}

const Trial& best_of(const std::vector<Trial>& trials) {
  const auto cost = [](const Trial& trial) {
    return trial.seconds.value_or(0) * (trial.variant == 0 ? 1 : least_gain);
  };
  const Trial* best = &trials.front();
  for (const Trial& trial : trials) {
    if (trial.eligible && cost(trial) < cost(*best)) best = &trial;
  }
  return *best;
}

std::string line_of(const Trial& trial, const Trial& standard, const Outline& outline) {
  std::string line = concat("  variant ", std::setw(2), trial.variant, ": ", std::setw(2),
                            outline.schedule.launches.size(),
                            outline.schedule.launches.size() == 1 ? " launch,  " : " launches,");
  if (trial.seconds && standard.seconds) {
    line += concat(std::fixed, std::setprecision(1), std::setw(10), *trial.seconds * 1e6, " us, ",
                   std::setprecision(3), *trial.seconds / *standard.seconds, " of the default");
  }
  return line + (trial.remark.empty() ? "" : (trial.seconds ? "; " : " ") + trial.remark) + '\n';
}

Choice tune(Executor& executor, const Problem& problem, const plan::Options& options,
            Deadline deadline) {
  std::vector<Candidate> candidates;
  std::map<int, std::uint64_t> fingerprints;
  int variant = 0;
  for (; variant < plan::variant_count && Clock::now() < deadline; ++variant) {
    const plan::Options varied = with_variant(options, variant);
    const std::optional<std::uint64_t> found = fingerprint(executor, problem, varied);
    if (!found && variant == 0) return {};  // The caller will hear why.
    const auto same = [&](const auto& known) { return known.second == found; };
    if (!found || std::any_of(fingerprints.begin(), fingerprints.end(), same)) continue;
    fingerprints[variant] = *found;
    candidates.push_back({variant, [&, varied] { return executor.load(problem, varied); }});
  }
  if (variant == plan::variant_count && candidates.size() == 1) {
    return {0, "tuning: this job has one schedule on this device, so there is nothing to choose\n"};
  }
  const std::vector<Trial> trials = try_candidates(executor, problem, candidates, deadline);
  if (trials.size() < 2 || !trials[0].seconds || trials[1].remark == out_of_time) {
    return {saved_variant(executor, problem, options).value_or(0),
            "tuning: the time ran out before two schedules were compared. Allow more seconds\n"};
  }

  Choice choice{best_of(trials).variant};
  const bool saved =
      executor.store().put(Shelf::tuning, executor.key_of(problem, options),
                           archived(SavedChoice{choice.variant, fingerprints[choice.variant]}));
  choice.report = concat("tuning: chose variant ", choice.variant,
                         saved ? ", and saved it"
                               : ", but could not save it. Set RINGLET_CACHE_DIR to a folder that "
                                 "can be written",
                         ". In the planner's order:\n");
  for (const Trial& trial : trials) {
    choice.report += line_of(trial, trials.front(),
                             executor.outline(problem, with_variant(options, trial.variant)));
  }
  return choice;
}

}  // namespace

std::vector<Trial> try_candidates(Executor& executor, const Problem& problem,
                                  const std::vector<Candidate>& candidates, Deadline deadline) {
  std::vector<Trial> trials(candidates.size());
  std::vector<std::shared_ptr<const Program>> programs(candidates.size());
  // They compile side by side, and leave most of the time for the trials.
  const Deadline last_start = Clock::now() + (deadline - Clock::now()) / 3;
  in_parallel(candidates.size(), [&](std::size_t index) {
    trials[index] = {.variant = candidates[index].variant, .remark = out_of_time};
    if (Clock::now() >= last_start) return;
    attempt(trials[index], [&] { programs[index] = candidates[index].load(); });
  });

  std::optional<TestBed> bed;
  Clock::duration longest{};
  for (std::size_t index = 0; index < trials.size() && programs.front(); ++index) {
    Trial& trial = trials[index];
    const Clock::time_point start = Clock::now();
    if (!programs[index] || start + longest >= deadline) continue;
    const Program& program = *programs[index];
    if (bed) {
      attempt(trial, [&] { try_rival(*bed, *programs.front(), program, trial); });
    } else {
      trial = {trial.variant, bed.emplace(executor, problem, program).seconds(program), true};
    }
    longest = std::max(longest, Clock::now() - start);
  }
  return trials;
}

Choice choose_variant(Executor& executor, const Problem& problem, const plan::Options& options,
                      const std::optional<Tuning>& tuning) {
  if (options.variant != 0 || options.alternative != 0) return {options.variant};
  if (!tuning || !tuning->again) {
    if (const std::optional<int> saved = saved_variant(executor, problem, options)) {
      return {*saved, concat("tuning: variant ", *saved, ", as saved earlier\n")};
    }
  }
  return tuning ? tune(executor, problem, options, tuning->deadline) : Choice{};
}

}  // namespace ringlet::runtime
