#include <algorithm>
#include <cstdlib>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "plan/chunks.hpp"
#include "plan/factorization.hpp"
#include "plan/transform_route.hpp"

namespace ringlet::plan {
namespace {

// Unless capped, scratch stays within the size of the data. Lengths with large prime factors may
// take a little more, rather than many small launches.
std::int64_t default_scratch_limit(const TransformProblem& problem) {
  const bool real = problem.input.form == Form::real && problem.output.form == Form::real;
  const bool halved = problem.kind == TransformKind::real_to_complex ||
                      problem.kind == TransformKind::complex_to_real;
  std::int64_t bytes = std::int64_t{bytes_of(problem.precision)} * (real ? 1 : 2);
  bool smooth = true;
  for (const Axis& axis : problem.axes) {
    bytes *= halved && &axis == &problem.axes.back() ? axis.length / 2 + 1 : axis.length;
    smooth = smooth && largest_prime_factor(axis.length) <= largest_smooth_prime;
  }
  for (const Axis& axis : problem.batch) bytes *= axis.length;
  return smooth ? bytes : std::max(bytes, std::int64_t{1} << 28);
}

class Scheduler {
 public:
  Scheduler(const TransformProblem& problem, const DeviceProfile& profile, const Options& options)
      : profile_(profile), options_(options), scratch_limit_(default_scratch_limit(problem)) {
    scratch_limit_ = std::min(scratch_limit_, options.max_scratch_bytes.value_or(scratch_limit_));
  }

  [[nodiscard]] Schedule plan(const TransformProblem& problem, bool aligned) const {
    Route route = transform_route(problem, profile_);
    if (problem.batch.empty() && route.scratch_bytes > scratch_limit_) {
      route = transform_route(problem, profile_, true);
    }
    double excess = excess_of(route.scratch_bytes, scratch_limit_);
    std::vector<Binder> binders;
    for (TiledDraft& step : route.steps) {
      if (options_.alternative > 0) {
        step.tiling = best_tilings(step.draft, profile_, options_.alternative + 1).back();
      }
      const Binder& binder = binders.emplace_back(step, profile_, aligned);
      excess =
          std::max({excess, excess_of(binder.groups, max_count),
                    excess_of(step.draft.dimensions.front().extent, max_count),
                    excess_of(widest_binding({{}, {binder.launch}}), profile_.max_binding_bytes)});
    }
    if (excess > 1 && !problem.batch.empty()) return plan_chunks(problem, aligned, excess);

    Schedule schedule{.scratch_bytes = route.scratch_bytes};
    for (const Binder& binder : binders) {
      add_launches(schedule, {binder.sweep}, binder.launch, binder.groups, profile_);
    }
    check_limits(schedule, profile_, options_);
    return schedule;
  }

 private:
  [[nodiscard]] Schedule plan_chunks(const TransformProblem& problem, bool aligned,
                                     double excess) const {
    const auto span = [](const Axis& axis) {
      return std::max(std::abs(axis.input_stride), std::abs(axis.output_stride)) * axis.length;
    };
    const auto widest =
        std::max_element(problem.batch.begin(), problem.batch.end(),
                         [&](const Axis& a, const Axis& b) { return span(a) < span(b); });
    const std::int64_t chunk = chunk_size(widest->length, excess);

    std::map<int, std::int64_t> item_bytes;
    const auto add_side = [&](const Operand& operand, std::int64_t stride) {
      item_bytes[operand.argument] = stride * operand.element_bytes();
      if (operand.form == Form::split)
        item_bytes[operand.argument + 1] = item_bytes[operand.argument];
      // Reals that are reached in pairs must stay so in every chunk.
      if (operand.form == Form::real && stride % 2 != 0) aligned = false;
    };
    add_side(problem.input, widest->input_stride);
    add_side(problem.output, widest->output_stride);

    return in_chunks(widest->length, chunk, item_bytes, [&](std::int64_t items) {
      TransformProblem part = problem;
      const auto axis = part.batch.begin() + (widest - problem.batch.begin());
      axis->length = axis->input_length = items;
      if (items == 1) part.batch.erase(axis);
      return plan(part, aligned);
    });
  }

  const DeviceProfile& profile_;
  const Options& options_;
  std::int64_t scratch_limit_;
};

}  // namespace

Schedule schedule(const TransformProblem& problem, const DeviceProfile& profile,
                  const Options& options) {
  if (problem.precision == Scalar::f64 && !profile.float64) {
    fail(ErrorCode::unsupported, "this device has no float64. Use float32, or the CPU.");
  }
  return Scheduler(problem, profile, options).plan(problem, options.aligned);
}

}  // namespace ringlet::plan
