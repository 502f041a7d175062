#include "api/planning.hpp"

#include <algorithm>
#include <limits>
#include <new>

#include "api/layout.hpp"
#include "api/registration_problem.hpp"
#include "api/state.hpp"
#include "api/transform_problem.hpp"
#include "runtime/explain.hpp"

namespace ringlet::detail {
namespace {

template <class Checked>
Task task_from(Checked checked, std::optional<std::size_t> max_scratch_bytes) {
  Task task{std::move(checked.arguments), {checked.problems.begin(), checked.problems.end()}};
  if (max_scratch_bytes) {
    task.options.max_scratch_bytes = static_cast<std::int64_t>(
        std::min<std::uint64_t>(*max_scratch_bytes, std::numeric_limits<std::int64_t>::max()));
  }
  return task;
}

void check_float64(const Task& task, bool available, const std::string& device) {
  for (const Argument& argument : task.arguments) {
    if (available || scalar_of(argument.layout.dtype) != Scalar::f64) continue;
    fail(ErrorCode::unsupported, argument.name, " is ", name_of(argument.layout.dtype), ", but ",
         device, " has no float64. Convert it to ",
         name_of(dtype_from(Scalar::f32, is_complex(argument.layout.dtype))), ", or use the CPU");
  }
}

std::unique_ptr<Job> make_job(const Task& task, const DeviceState& device) {
  try {
    if (device.executor) return make_gpu_job(task.problems, device.executor, task.options);
    ensure(task.options.alternative == 0, "alternative schedules to be asked of GPUs only");
    return make_cpu_job(task.problems, {device.threads, task.options.max_scratch_bytes});
  } catch (const std::bad_alloc&) {
    fail(ErrorCode::out_of_memory, "host memory ran out while making this plan's tables");
  }
}

std::shared_ptr<const PlanState> make_state(const Task& task, const DeviceState& device) {
  check_float64(task, device.info.float64, device.info.id);
  auto state = std::make_shared<PlanState>();
  state->arguments = task.arguments;
  for (const runtime::Problem& problem : task.problems) {
    state->items += runtime::item_count(problem);
    for (runtime::Region& region : runtime::regions_of(problem)) {
      state->regions.push_back(std::move(region));
    }
  }
  state->job = make_job(task, device);
  return state;
}

// A plan's tables are at most a small multiple of one item's size.
std::int64_t table_estimate(const Task& task) {
  return task.problems.empty() ? 0 : runtime::data_bytes(runtime::packed(task.problems.front(), 1));
}

}  // namespace

Task task_of(const TransformSpec& spec) {
  return task_from(check_transform(spec), spec.max_scratch_bytes);
}

Task task_of(const RegistrationSpec& spec) {
  return task_from(check_registration(spec), spec.max_scratch_bytes);
}

Plan make_plan(const Task& task, const Device& device) {
  const auto state = Access::state(device);
  return Access::plan(state, make_state(task, *state));
}

Plan cached_plan(const std::string& key, const Device& device,
                 const std::function<Task()>& make_task) {
  const auto state = Access::state(device);
  if (auto known = state->plans.find(key)) return Access::plan(state, std::move(known));
  const Task task = make_task();
  return Access::plan(state,
                      state->plans.insert(key, make_state(task, *state), table_estimate(task)));
}

std::string explain(const Task& task, const std::string& profile, const ExplainOptions& options) {
  const DeviceProfile limits = named_profile(profile);
  check_float64(task, limits.float64, profile);
  std::string text = concat("profile: ", profile, '\n', describe(task.arguments),
                            task.problems.empty() ? nothing_to_do : "");
  for (const runtime::Problem& problem : task.problems) {
    text += runtime::explain(problem, runtime::schedule(problem, limits, task.options), limits,
                             options);
  }
  return text;
}

std::string describe(const std::vector<Argument>& arguments) {
  std::string text;
  for (const Argument& argument : arguments) {
    const Layout& layout = argument.layout;
    text += concat(argument.name, ": ", name_of(layout.dtype), ' ', text_of(layout.shape));
    if (!layout.strides.empty()) text += ", strides " + text_of(layout.strides);
    if (layout.offset != 0) text += concat(", offset ", layout.offset);
    text += '\n';
  }
  return text;
}

}  // namespace ringlet::detail
