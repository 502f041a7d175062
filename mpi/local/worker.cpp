#include "mpi/local/worker.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <utility>

#include "mpi/local/errors.hpp"
#include "mpi/local/strided_copy.hpp"
#include "ringlet/cpu.hpp"
#include "ringlet/cuda.hpp"

namespace ringlet::mpi::detail {
namespace {

// The elements that negative strides put before the first.
std::int64_t lead_of(const View& view) {
  std::int64_t lead = 0;
  for (int axis = 0; axis < 3; ++axis) {
    lead -= std::min<std::int64_t>(view.strides[axis], 0) * (view.brick.shape[axis] - 1);
  }
  return lead;
}

// From `start_of(view)`, so that tasks which differ only in their place share a plan.
Layout layout_of(const View& view, int dimensions) {
  return {view.dtype, trimmed(view.brick.shape, dimensions), trimmed(view.strides, dimensions),
          lead_of(view)};
}

Spot start_of(const View& view) {
  return view.origin.plus(-lead_of(view) * static_cast<std::int64_t>(size_of(view.dtype)));
}

Spot spot_of(const Task& task, const Argument& argument) {
  if (argument.name == "kernel") return {Area::kernel};
  return start_of(argument.written ? task.to : task.from);
}

class PlanCache {
 public:
  template <class Make>
  const ringlet::Plan& get(const Task& task, const Make& make) {
    const Triple kind{static_cast<int>(task.kind) * 4 + task.in_place * 2 + task.filters, task.axes,
                      static_cast<int>(task.from.dtype)};
    const std::array key{kind, task.to.brick.shape, task.from.strides, task.to.strides};
    const auto known = plans_.find(key);
    return (known != plans_.end() ? known : plans_.emplace(key, make()).first)->second;
  }

 private:
  std::map<std::array<Triple, 4>, ringlet::Plan> plans_;
};

ringlet::TransformSpec spec_of(const Task& task, int dimensions, Norm norm) {
  ringlet::TransformSpec spec{.kind = task.kind,
                              .input = layout_of(task.from, dimensions),
                              .output = layout_of(task.to, dimensions),
                              .norm = norm,
                              .in_place = task.in_place};
  for (int axis = 0; axis < 3; ++axis) {
    if (!has(task.axes, axis)) continue;
    spec.axes.push_back(axis - (3 - dimensions));
    spec.lengths.push_back((task.kind == Transform::irfft ? task.to : task.from).brick.shape[axis]);
  }
  return spec;
}

// With at most `spare` bytes of scratch, or else with little more.
ringlet::Plan plan_within(ringlet::TransformSpec spec, std::int64_t spare, const Device& device) {
  ringlet::Plan plan = ringlet::plan_transform(spec, device);
  const std::size_t step = plan.scratch_bytes() / 16 + 1;
  for (auto cap = static_cast<std::size_t>(std::max<std::int64_t>(spare, 0));
       cap < plan.scratch_bytes(); cap = std::max(2 * cap, step)) {
    spec.max_scratch_bytes = cap;
    try {
      return ringlet::plan_transform(spec, device);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::invalid_argument && error.code() != ErrorCode::unsupported) {
        throw;
      }
    }
  }
  return plan;
}

void check_no_named_arrays(const ringlet::Plan& plan, const Task& task, bool has_kernel) {
  for (std::size_t index = task.in_place ? 1 : 2; index < plan.arguments().size(); ++index) {
    if (has_kernel && plan.arguments()[index].name == "kernel") continue;
    refuse(
        "the spectrum step reads the named array ", plan.arguments()[index].name,
        ", but a distributed plan has no such arguments. Give step::array values, or set kernel");
  }
}

void* pointer_to(const Buffer& buffer, Backend backend) {
  if (backend == Backend::cuda) return cuda::pointer(buffer);
  return backend == Backend::cpu ? cpu::pointer(buffer) : nullptr;
}

}  // namespace

LocalPlans plan_tasks(const Program& program, int dimensions, Norm norm,
                      const step::Function& filter, bool has_kernel, const Device& device) {
  LocalPlans local{device, dimensions};
  PlanCache cache;
  for (const Task& task : program.tasks) {
    std::optional<ringlet::Plan>& plan = local.plans.emplace_back();
    if (task.axes == 0) continue;
    plan = cache.get(task, [&] {
      ringlet::TransformSpec spec = spec_of(task, dimensions, norm);
      if (task.filters) spec.store = filter;
      return plan_within(std::move(spec), program.spare_bytes, device);
    });
    check_no_named_arrays(*plan, task, has_kernel);
    local.scratch_bytes = std::max(local.scratch_bytes, plan->scratch_bytes());
  }
  return local;
}

// The transform of one point is that point.
ringlet::Plan plan_copy(Layout from, Layout to, const Device& device) {
  for (Layout* layout : {&from, &to}) {
    layout->shape.push_back(1);
    if (!layout->strides.empty()) layout->strides.push_back(1);
  }
  ringlet::TransformSpec spec{.input = from, .output = to, .axes = {-1}};
  if (!is_complex(to.dtype)) spec.store = [](const step::Expr& value) { return real(value); };
  return ringlet::plan_transform(spec, device);
}

Worker::Worker(const Program& program, const LocalPlans& local, const Areas<HostSpan>& areas,
               void* staging)
    : program_(program), local_(local) {
  const auto start = [](const HostSpan& span) { return const_cast<void*>(span.data()); };
  set_addresses({start(areas.input), start(areas.output), start(areas.kernel), start(areas.work)},
                staging);
}

Worker::Worker(const Program& program, const LocalPlans& local, const Areas<Buffer>& areas,
               void* staging)
    : program_(program), local_(local), buffers_(areas) {
  const Backend backend = local.device.info().backend;
  const auto start = [&](const Buffer& buffer) { return pointer_to(buffer, backend); };
  set_addresses({start(areas.input), start(areas.output), start(areas.kernel), start(areas.work)},
                staging);
  const Buffer scratch = areas.work.slice(program.work_bytes, local.scratch_bytes);
  PlanCache copies;
  for (TaskId id = 0; id < program.tasks.size(); ++id) {
    const Task& task = program.tasks[id];
    const ringlet::Plan& plan = local.plans[id] ? *local.plans[id] : copies.get(task, [&] {
      return plan_copy(layout_of(task.from, 3), layout_of(task.to, 3), local.device);
    });
    std::vector<Buffer> arguments;
    for (const Argument& argument : plan.arguments()) {
      arguments.push_back(
          slice(spot_of(task, argument), static_cast<std::int64_t>(argument.bytes)));
    }
    const std::size_t bytes = plan.scratch_bytes();
    bound_.push_back(plan.bind(arguments, bytes <= scratch.bytes() ? scratch.slice(0, bytes)
                                                                   : local.device.allocate(bytes)));
  }
}

void Worker::set_addresses(const Areas<void*>& areas, void* staging) {
  const auto bytes = [](void* address) { return static_cast<std::byte*>(address); };
  std::byte* end = areas.work == nullptr ? nullptr : bytes(areas.work) + program_.work_bytes;
  addresses_ = {
      bytes(areas.input), bytes(areas.output), bytes(areas.kernel), bytes(areas.work), end,
      bytes(staging)};
}

Buffer Worker::slice(const Spot& spot, std::int64_t bytes) const {
  const std::array all{&buffers_->input, &buffers_->output, &buffers_->kernel, &buffers_->work,
                       &buffers_->work};
  const std::int64_t base = spot.area == Area::work_end ? program_.work_bytes : 0;
  return all.at(static_cast<std::size_t>(spot.area))->slice(base + spot.offset, bytes);
}

void Worker::run(TaskId id) const {
  const Task& task = program_.tasks[id];
  const bool reachable = !buffers_ || local_.device.info().backend == Backend::cpu;
  if (task.axes == 0 && reachable) {
    return strided_copy(address(task.from.origin), task.from.strides, address(task.to.origin),
                        task.to.strides, task.to.brick.shape, size_of(task.to.dtype), task.streams);
  }
  if (buffers_) return bound_[id].run();
  std::vector<HostSpan> arguments;
  for (const Argument& argument : local_.plans[id]->arguments()) {
    arguments.emplace_back(static_cast<void*>(address(spot_of(task, argument))), argument.bytes);
  }
  local_.plans[id]->run(arguments);
}

void Worker::wait() const {
  if (buffers_) local_.device.wait();
}

void Worker::download(const Message& message) const {
  const auto bytes = static_cast<std::size_t>(message.bytes);
  void* host = address(message.spot);
  if (buffers_) return slice(*message.device, message.bytes).download({host, bytes});
  std::memcpy(host, address(*message.device), bytes);
}

void Worker::upload(const Message& message) const {
  const auto bytes = static_cast<std::size_t>(message.bytes);
  const void* host = address(message.spot);
  if (buffers_) return slice(*message.device, message.bytes).upload({host, bytes});
  std::memcpy(address(*message.device), host, bytes);
}

}  // namespace ringlet::mpi::detail
