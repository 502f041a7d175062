#include "plan/joining.hpp"

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "plan/cluster.hpp"
#include "plan/slabs.hpp"

namespace ringlet::plan {
namespace {

using Numbers = std::vector<std::int64_t>;
using Steps = std::span<const TiledDraft>;

// A longer kernel is slow to compile, and its slabs crowd the cache.
constexpr std::size_t most_joined_steps = 5;

// The arrays in scratch by their first byte, with the stride of their slabs. Nothing if two
// overlap.
std::map<std::int64_t, Footprint> scratch_arrays(const Run& run) {
  const std::int64_t slabs = run.steps.front().draft.dimensions.front().extent;
  std::map<std::int64_t, Footprint> arrays;
  for (const TiledDraft& step : run.steps) {
    for (const bool storing : {false, true}) {
      for (const Footprint& part : footprints_of(step.draft, storing)) {
        if (part.argument != scratch_argument) continue;
        const auto clashes = [&](const auto& other) {
          return other.first != part.begin && other.second.overlaps(part, slabs);
        };
        if (part.stride < part.end - part.begin ||
            std::any_of(arrays.begin(), arrays.end(), clashes))
          return {};
        arrays.emplace(part.begin, part);
      }
    }
  }
  return arrays;
}

// Gives each array in scratch room for `ring` slabs, and returns the end of the last.
std::int64_t move_into_ring(const Run& run, Chain& chain, std::vector<Member>& members) {
  std::map<std::int64_t, Binding> moved;
  std::int64_t end = 0;
  for (const auto& [begin, array] : scratch_arrays(run)) {
    const std::int64_t first = round_up(end, scratch_alignment);
    end = first + chain.ring * array.stride;
    moved[begin] = {scratch_argument, first, end, first};
  }
  for (std::size_t i = 0; i < members.size(); ++i) {
    for (Binding& binding : members[i].launch.bindings) {
      if (binding.argument == scratch_argument) binding = moved.at(binding.origin);
    }
    Sweep& sweep = chain.links[i].sweep;
    sweep.load.in_ring = run.steps[i].draft.source.argument == scratch_argument;
    sweep.store.in_ring = run.steps[i].draft.destination.argument == scratch_argument;
  }
  return end;
}

// Whether each sector is wanted by only one instruction.
bool loads_once(const TiledDraft& step) {
  for (const Stage& stage : step.draft.stages) {
    if (std::holds_alternative<Dft>(stage.action)) break;
    if (std::holds_alternative<MergeHalves>(stage.action) ||
        std::holds_alternative<Extend>(stage.action))
      return false;
  }
  return !step.tiling.scattered_loads && step.draft.source.is_plain();
}

// Where the sweep works in place, its loads get a binding of their own.
void stream_loads(Binder& binder) {
  std::vector<BoundBuffer>& buffers = binder.sweep.buffers;
  Port& load = binder.sweep.load;
  if (buffers[load.real_buffer].lanes == 1) return;
  if (buffers[load.real_buffer].written) {
    buffers.push_back(buffers[load.real_buffer]);
    binder.launch.bindings.push_back(binder.launch.bindings[load.real_buffer]);
    load.real_buffer = load.imag_buffer = static_cast<int>(buffers.size()) - 1;
  }
  buffers[load.real_buffer].streamed = true;
}

bool add_chain_of(Schedule& schedule, const Run& run, std::int64_t array_bytes,
                  const DeviceProfile& profile, bool aligned, const Numbers& start) {
  const TiledDraft& first = run.steps.front();
  const std::int64_t slabs = first.draft.dimensions.front().extent;
  Chain chain;
  std::vector<Member> members;
  for (const TiledDraft& step : run.steps) {
    Binder binder(step, profile, aligned, start);
    // Only the run's two ends reach memory.
    if (&step != &first) binder.launch.traffic_bytes -= step.draft.loaded_bytes();
    if (&step != &run.steps.back()) binder.launch.traffic_bytes -= step.draft.stored_bytes();
    // The cache is for what one link has left for the next.
    const bool spent = &step == &first || run.crowded;
    if (spent && profile.code_level > 0 && loads_once(step)) stream_loads(binder);
    Sweep& sweep = binder.sweep;
    if (&step == &run.steps.back()) sweep.buffers[sweep.store.real_buffer].streamed = true;
    members.push_back(member_of(binder.sweep, binder.launch));
    chain.links.push_back({binder.sweep, static_cast<int>(binder.groups / slabs)});
  }
  const int ring = set_pace(chain, run.crowded, profile);
  if (run.ring && ring < slabs) {
    chain.ring = ring;
    array_bytes = move_into_ring(run, chain, members);
  }
  return add_chain(schedule, std::move(chain), members, slabs, array_bytes, profile);
}

std::int64_t scratch_end(const Schedule& schedule, std::size_t first_launch = 0) {
  std::int64_t end = 0;
  for (std::size_t i = first_launch; i < schedule.launches.size(); ++i) {
    for (const Binding& range : schedule.launches[i].bindings) {
      if (range.argument == scratch_argument) end = std::max(end, range.end);
    }
  }
  return end;
}

class Joiner {
 public:
  Joiner(const Route& route, const DeviceProfile& profile, const JoiningOptions& options)
      : route_(route), profile_(profile), options_(options) {}

  // Takes the longest run that pays, again and again.
  [[nodiscard]] JoinedRoute join() const {
    JoinedRoute joined{{}, route_.scratch_bytes};
    for (Steps rest = route_.steps; !rest.empty();) {
      std::optional<Run> run;
      for (std::size_t count = std::min(rest.size(), most_joined_steps); count > 1 && !run;
           --count) {
        run = best_joint(rest.first(count), rest.subspan(count));
      }
      joined.runs.push_back(
          run ? std::move(*run)
              : Run{.steps = {rest.front()}, .cycles = launch_cycles + rest.front().tiling.cycles});
      rest = rest.subspan(joined.runs.back().steps.size());
    }
    return joined;
  }

 private:
  [[nodiscard]] bool allows(Joints kind) const {
    const bool possible =
        kind == Joints::chains ? profile_.forward_progress : profile_.max_cluster > 1;
    return possible && (options_.joints == Joints::by_cost || options_.joints == kind);
  }

  [[nodiscard]] std::optional<Run> best_joint(Steps steps, Steps later) const {
    if (!allows(Joints::chains) && !allows(Joints::clusters)) return std::nullopt;
    const std::vector<Draft> drafts = by_slabs(steps);
    if (drafts.empty()) return std::nullopt;
    std::optional<Run> best;
    const auto consider = [&](std::optional<Run> next) {
      if (next && (!best || next->cycles < best->cycles)) best = std::move(next);
    };
    for (int size = 2; size <= profile_.max_cluster && allows(Joints::clusters); size *= 2) {
      consider(cluster_run(drafts, later, size, profile_, options_.rank));
    }
    if (allows(Joints::chains)) {
      std::optional<Run> chain = chain_run(drafts);
      consider(chain ? std::move(chain) : chain_run(by_blocks(drafts)));
    }

    double apart = 0;
    for (const TiledDraft& step : steps) apart += launch_cycles + step.tiling.cycles;
    return options_.joints != Joints::by_cost || (best && best->cycles < apart) ? best
                                                                                : std::nullopt;
  }

  [[nodiscard]] std::optional<Run> chain_run(const std::vector<Draft>& drafts) const {
    if (drafts.empty()) return std::nullopt;
    const std::int64_t slabs = drafts.front().dimensions.front().extent;
    std::int64_t bytes = 0;
    for (std::size_t i = 0; i + 1 < drafts.size(); ++i) bytes += drafts[i].stored_bytes();
    if (!suits_chain(bytes / slabs, slabs, profile_)) return std::nullopt;
    const std::vector<Tiling> tilings =
        joint_tilings(drafts, chain_sharing(bytes / slabs, profile_), profile_, options_.rank);
    if (tilings.empty()) return std::nullopt;

    Run run{.kind = Run::Kind::chain, .cycles = 3 * launch_cycles};
    run.crowded = crowds_cache(bytes / slabs, profile_);
    for (std::size_t i = 0; i < drafts.size(); ++i) {
      run.steps.push_back({drafts[i], tilings[i]});
      run.cycles += tilings[i].cycles;
    }
    run.ring = drafts.front().blocks.count == 1 && drafts.size() == route_.steps.size() &&
               !scratch_arrays(run).empty();
    Schedule trial;
    const bool fits = add_chain_of(trial, run, route_.scratch_bytes, profile_, true, {}) &&
                      scratch_end(trial) <= options_.scratch_limit;
    return fits ? std::optional(std::move(run)) : std::nullopt;
  }

  const Route& route_;
  const DeviceProfile& profile_;
  const JoiningOptions& options_;
};

}  // namespace

double joined_cycles(const Route& route, const DeviceProfile& profile,
                     const JoiningOptions& options) {
  double cycles = 0;
  for (const Run& run : Joiner(route, profile, options).join().runs) cycles += run.cycles;
  return cycles;
}

JoinedRoute join_steps(const Route& route, const DeviceProfile& profile,
                       const JoiningOptions& options) {
  JoinedRoute joined = Joiner(route, profile, options).join();
  joined.scratch_bytes = route.scratch_bytes;
  if (joined.runs.size() < route.steps.size()) {
    Schedule trial;
    add_runs(trial, joined, profile, true, {});
    joined.scratch_bytes = trial.scratch_bytes;
  }
  return joined;
}

void add_runs(Schedule& schedule, const JoinedRoute& route, const DeviceProfile& profile,
              bool aligned, const Numbers& start) {
  const std::size_t first = schedule.launches.size();
  const bool had_arrays = schedule.scratch_bytes > 0 && !schedule.only_counters;
  for (const Run& run : route.runs) {
    if (run.kind == Run::Kind::cluster) {
      add_cluster(schedule, run, profile, aligned, start);
    } else if (run.kind == Run::Kind::chain) {
      ensure(add_chain_of(schedule, run, route.array_bytes, profile, aligned, start),
             "a chain to fit the device as its trial did");
    } else {
      const Binder binder(run.steps.front(), profile, aligned, start);
      add_launches(schedule, {binder.sweep}, binder.launch, binder.groups, profile);
    }
  }
  schedule.scratch_bytes = std::max(schedule.scratch_bytes, scratch_end(schedule, first));
  schedule.only_counters = schedule.scratch_bytes > 0 && !had_arrays && route.array_bytes == 0;
}

}  // namespace ringlet::plan
