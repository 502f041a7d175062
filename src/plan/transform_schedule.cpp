#include <algorithm>
#include <cstdlib>
#include <limits>
#include <map>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "plan/chunks.hpp"
#include "plan/factorization.hpp"
#include "plan/joining.hpp"
#include "plan/lean_route.hpp"
#include "plan/staging.hpp"
#include "plan/tap_packing.hpp"
#include "plan/transform_route.hpp"

namespace ringlet::plan {
namespace {

// Unless capped, scratch stays within the size of the data. Filters, and lengths with large prime
// factors, may take a little more, rather than many small launches.
std::int64_t default_scratch_limit(const TransformProblem& problem) {
  const std::int64_t bytes = working_bytes(problem);
  bool smooth = !problem.spectrum;
  for (const Axis& axis : problem.axes) {
    smooth = smooth && largest_prime_factor(axis.length) <= largest_smooth_prime;
  }
  return smooth ? bytes : std::max(bytes, std::int64_t{1} << 28);
}

class Scheduler {
 public:
  Scheduler(const TransformProblem& problem, const DeviceProfile& profile, const Options& options)
      : packed_{problem},
        profile_(profile),
        options_(options),
        scratch_limit_(default_scratch_limit(problem)) {
    scratch_limit_ = std::min(scratch_limit_, options.max_scratch_bytes.value_or(scratch_limit_));
  }

  Schedule plan() {
    Numbers lengths;
    for (const Axis& axis : packed_.problem.batch) lengths.push_back(axis.length);
    if (!route_for(lengths)) {
      routes_.clear();
      packed_ = pack_taps(packed_.problem);
      may_stage_ = true;
      const Route copies = require(route_of(packed_.copies, profile_));
      add_runs(schedule_, join_steps(copies, profile_, {Joints::none}), profile_, options_.aligned,
               {});
    }
    cover(lengths, Numbers(packed_.problem.axes.size() + lengths.size()));
    check_limits(schedule_, profile_, options_);
    return schedule_;
  }

 private:
  using Numbers = std::vector<std::int64_t>;

  [[nodiscard]] const Route& require(const Choice& route) const {
    if (!route) {
      fail(ErrorCode::unsupported,
           "this job needs more shared memory or registers than the device has, or more than its ",
           profile_.max_buffers,
           " buffers. Use interleaved arrays and fewer extra ones, or the CPU.");
    }
    return *route;
  }

  static bool is_single(const Numbers& lengths) {
    return std::all_of(lengths.begin(), lengths.end(), [](std::int64_t n) { return n == 1; });
  }

  // For a chunk of the batch with these lengths.
  const Choice& route_for(const Numbers& lengths) {
    const auto [place, is_new] = routes_.try_emplace(lengths);
    Choice& route = place->second;
    if (!is_new) return route;
    TransformProblem part = packed_.problem;
    for (std::size_t i = 0; i < lengths.size(); ++i)
      part.batch[i].length = part.batch[i].input_length = lengths[i];
    Leg whole = arrays_of(part);
    whole.free_scratch = packed_.free_scratch;
    for (const bool frugal : {false, true}) {
      const RouteSearch search(profile_, part.precision, frugal,
                               {joints_, 0, std::numeric_limits<std::int64_t>::max()});
      const auto plan = [&](const Leg& leg) {
        return part.spectrum ? filter_route(part, leg, search)
                             : transform_route(part, all_axes(part), leg, part.scale, search);
      };
      route = plan(whole);
      if (!route && may_stage_) route = staged_route(whole, search, plan);
      if (!route || !is_single(lengths) || route->scratch_bytes <= scratch_limit_) break;
    }
    if (route && is_single(lengths) && route->scratch_bytes > scratch_limit_) {
      // Its passes leave parts of their arrays for much later ones.
      joints_ = Joints::none;
      route = lean_route(part, whole, *route, working_bytes(packed_.problem), profile_);
    }
    // A chain's counters go above this, and the packed taps of later chunks must outlast them.
    if (route) route->scratch_bytes = std::max(route->scratch_bytes, packed_.free_scratch);
    if (!route || rank_of(options_) == 0) return route;
    for (TiledDraft& step : route->steps) {
      step.tiling = best_tilings(step.draft, profile_, rank_of(options_) + 1).back();
    }
    return route;
  }

  const JoinedRoute& joined_for(const Numbers& lengths) {
    if (const auto known = joined_.find(lengths); known != joined_.end()) return known->second;
    const Route& route = *route_for(lengths);
    // Where the arrays fill the limit, two chunks make room for a chain's counters.
    const bool may_halve = !is_single(lengths) && route.scratch_bytes > scratch_limit_ / 2;
    const std::int64_t limit =
        may_halve ? std::numeric_limits<std::int64_t>::max() : scratch_limit_;
    return joined_[lengths] = join_steps(route, profile_, {joints_, rank_of(options_), limit});
  }

  [[nodiscard]] double excess(const Route& route) const {
    double most = 0;
    for (const TiledDraft& step : route.steps) {
      const Binder binder(step, profile_, true);
      most =
          std::max({most, excess_of(binder.groups, max_count),
                    excess_of(step.draft.dimensions.front().extent, max_count),
                    excess_of(widest_binding({{}, {binder.launch}}), profile_.max_binding_bytes)});
    }
    return most;
  }

  // Takes a chunk whole if it is within every limit, and else in parts along its widest axis.
  void cover(Numbers lengths, Numbers start) {
    const Route& route = require(route_for(lengths));
    double too_much = excess(route);
    if (too_much <= 1 || is_single(lengths)) {
      const JoinedRoute& joined = joined_for(lengths);
      too_much = excess_of(joined.scratch_bytes, scratch_limit_);
      if (too_much <= 1 || is_single(lengths))
        return add_runs(schedule_, joined, profile_, options_.aligned, start);
    }

    const auto span = [&](std::size_t i) {
      const Axis& axis = packed_.problem.batch[i];
      return std::max(std::abs(axis.input_stride), std::abs(axis.output_stride)) * (lengths[i] - 1);
    };
    std::size_t widest = 0;
    for (std::size_t i = 1; i < lengths.size(); ++i) widest = span(i) > span(widest) ? i : widest;
    const std::int64_t count = lengths[widest];
    const std::int64_t chunk = chunk_size(count, too_much);
    for (std::int64_t done = 0; done < count; done += chunk) {
      lengths[widest] = std::min(chunk, count - done);
      cover(lengths, start);
      start[packed_.problem.axes.size() + widest] += chunk;
      // One item that is too much stays so, and a large batch should not wait to hear of it.
      if (done == 0) check_limits(schedule_, profile_, options_);
    }
  }

  PackedTaps packed_;
  const DeviceProfile& profile_;
  const Options& options_;
  std::int64_t scratch_limit_;
  Joints joints_ = joints_of(options_);
  bool may_stage_ = false;
  std::map<Numbers, Choice> routes_;
  std::map<Numbers, JoinedRoute> joined_;
  Schedule schedule_;
};

}  // namespace

Schedule schedule(const TransformProblem& problem, const DeviceProfile& profile,
                  const Options& options) {
  if (problem.precision == Scalar::f64 && !profile.float64) {
    fail(ErrorCode::unsupported, "this device has no float64. Use float32, or the CPU.");
  }
  return Scheduler(problem, profile, options).plan();
}

}  // namespace ringlet::plan
