#include <algorithm>
#include <type_traits>

#include "mpi/arguments.hpp"
#include "mpi/channel.hpp"
#include "mpi/courier.hpp"
#include "mpi/local/errors.hpp"
#include "mpi/request.hpp"
#include "ringlet/cpu.hpp"
#include "ringlet/mpi.hpp"

namespace ringlet::mpi {
namespace detail {
namespace {

constexpr std::int64_t planning_call = 0;

// What a rank alone knows of its job.
struct Own {
  Box input;
  Box output;
  std::optional<Box> kernel;
  std::function<step::Expr(step::Expr, const Box&)> spectrum;
};

Own own_of(const TransformSpec& spec) { return {spec.input, spec.output}; }

Own own_of(const ConvolutionSpec& spec) {
  return {spec.input, spec.output.value_or(spec.input), spec.kernel, spec.spectrum};
}

std::vector<Argument> arguments_of(const Problem& problem, const Own& own) {
  const auto argument = [](const char* name, const Box& box, DType dtype, bool written) {
    const Layout layout = layout_of(box, dtype);
    return Argument{name, layout, layout.bytes(), !written, written};
  };
  std::vector<Argument> arguments{argument("input", own.input, problem.input_type(), false)};
  if (own.kernel) arguments.push_back(argument("kernel", *own.kernel, problem.dtype(true), false));
  const Argument output = argument("output", own.output, problem.output_type(), true);
  if (problem.in_place) {
    Argument& data = arguments.front();
    data = {"data", data.layout, std::max(data.bytes, output.bytes), true, true};
  } else {
    arguments.push_back(output);
  }
  return arguments;
}

step::Function filter_of(const Problem& problem, const Route& route, int rank, const Own& own) {
  const auto turn =
      std::find_if(route.begin(), route.end(), [](const Phase& phase) { return phase.filters; });
  if (turn == route.end()) return {};
  return [&problem, &own,
          box = box_of(turn->after->bricks[rank], problem.dimensions)](step::Expr value) {
    if (own.kernel) value *= step::array("kernel", layout_of(*own.kernel, problem.dtype(true)));
    return own.spectrum ? own.spectrum(value, box) : value;
  };
}

std::string describe(const Phase& phase, const Stage& stage, int rank, int dimensions) {
  Shape axes;
  for (int axis = 0; axis < 3; ++axis) {
    if (has(phase.axes, axis)) axes.push_back(axis - (3 - dimensions));
  }
  std::string line = text("holding ", text_of(phase.before->bricks[rank], dimensions), ": ",
                          axes.empty() ? "copy" : "transform along " + text_of(axes),
                          phase.filters ? " and filter" : "");
  if (!phase.next) return line + '\n';
  std::size_t sends = 0;
  for (const Round& round : stage.rounds) sends += round.sends.size();
  const auto unpacked = std::count_if(stage.receipts.begin(), stage.receipts.end(),
                                      [](const Receipt& receipt) { return receipt.unpack; });
  return line + text(", and exchange. Chunks: ", stage.rounds.size(), ". Messages: ", sends,
                     " out, ", stage.receipts.size(), " in, of which ", unpacked,
                     " are unpacked\n");
}

}  // namespace

class PlanState {
 public:
  template <class Spec>
  static Plan make(MPI_Comm communicator, const Spec& spec, const DeviceOrName& choice) {
    static_assert(std::is_trivially_copyable_v<Request>);
    const std::shared_ptr<Channel> channel = Channel::of(communicator);
    Device device;
    std::vector<Request> requests;
    channel->together(planning_call, [&] {
      device = std::visit([](const auto& given) { return Device(given); }, choice.choice_);
      requests.assign(channel->ranks(), request_of(spec, device));
    });
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, requests.data(), sizeof(Request), MPI_BYTE,
                  channel->communicator());
    Plan plan;
    const std::int64_t run_call = channel->new_call();
    channel->together(planning_call, [&] {
      plan.state_ = std::make_shared<PlanState>(channel, run_call, requests, own_of(spec), device);
    });
    return plan;
  }

  PlanState(std::shared_ptr<Channel> channel, std::int64_t run_call,
            const std::vector<Request>& requests, Own own, const Device& device)
      : channel_(std::move(channel)), run_call_(run_call) {
    const int rank = channel_->rank();
    const Problem problem = problem_of(requests);
    const Route route = find_route(problem);
    if (!problem.output)
      own.output = box_of(route.back().result().bricks[rank], problem.dimensions);
    program =
        program_of(problem, route, rank, view_of(own.input, problem.input_type(), Area::input),
                   view_of(own.output, problem.output_type(), Area::output));
    local = plan_tasks(program, problem.dimensions, requests[rank].norm,
                       filter_of(problem, route, rank, own), own.kernel.has_value(), device);
    courier_.emplace(program, channel_->communicator());
    arguments = arguments_of(problem, own);
    output = own.output;
    staged = problem.staged[rank];
    exchanges = exchanges_of(route);
    in_place_ = problem.in_place;
    has_kernel_ = own.kernel.has_value();
    for (std::size_t index = 0; index < route.size(); ++index) {
      phases += describe(route[index], program.stages[index], rank, problem.dimensions);
    }
  }

  [[nodiscard]] std::size_t scratch_bytes() const {
    return program.work_bytes + local.scratch_bytes;
  }

  void run(const std::vector<HostSpan>& given) {
    std::optional<Worker> worker;
    channel_->together(run_call_, [&] {
      check_arguments(arguments, given);
      const HostSpan work(reserve(host_work_, program.work_bytes), program.work_bytes);
      worker.emplace(program, local, areas_of(given, work),
                     reserve(staging_, program.staging_bytes));
    });
    channel_->agree(run_call_, courier_->run(*worker));
  }

  // The first agreement keeps ranks that run different plans from sending each other anything.
  void run(const Worker& worker) {
    channel_->together(run_call_, [&] { worker.wait(); });
    channel_->agree(run_call_, courier_->run(worker));
  }

  std::shared_ptr<Worker> bind(const std::vector<Buffer>& given, const Buffer& scratch) {
    std::shared_ptr<Worker> worker;
    channel_->together(-run_call_, [&] {
      const bool own = scratch.bytes() == 0;
      if (own && device_work_.bytes() == 0) device_work_ = local.device.allocate(scratch_bytes());
      std::vector<Argument> wanted = arguments;
      std::vector<Buffer> buffers = given;
      if (!own && given.size() == arguments.size()) {
        wanted.push_back({"scratch", arguments.front().layout, scratch_bytes(), true, true});
        buffers.push_back(scratch);
      }
      check_arguments(wanted, buffers, local.device);
      worker =
          std::make_shared<Worker>(program, local, areas_of(given, own ? device_work_ : scratch),
                                   reserve(staging_, program.staging_bytes));
    });
    return worker;
  }

  Program program;
  LocalPlans local;
  std::vector<Argument> arguments;
  Box output;
  bool staged = false;
  int exchanges = 0;
  std::string phases;

 private:
  static void* reserve(Buffer& memory, std::int64_t bytes) {
    if (bytes > 0 && memory.bytes() == 0) memory = Device("cpu").allocate(bytes);
    return cpu::pointer(memory);
  }

  template <class Memory>
  [[nodiscard]] Areas<Memory> areas_of(const std::vector<Memory>& given, const Memory& work) const {
    return {given.front(), in_place_ ? given.front() : given.back(), given[has_kernel_ ? 1 : 0],
            work};
  }

  std::shared_ptr<Channel> channel_;
  std::int64_t run_call_;  // Its negative names `bind`.
  bool in_place_ = false;
  bool has_kernel_ = false;
  std::optional<Courier> courier_;
  Buffer host_work_;
  Buffer device_work_;
  Buffer staging_;
};

}  // namespace detail

const Device& Plan::device() const { return state_->local.device; }
const std::vector<Argument>& Plan::arguments() const { return state_->arguments; }
const Box& Plan::output() const { return state_->output; }
std::size_t Plan::scratch_bytes() const { return state_->scratch_bytes(); }
std::size_t Plan::staging_bytes() const { return state_->program.staging_bytes; }

Transfer Plan::transfer() const { return state_->staged ? Transfer::staged : Transfer::direct; }

Traffic Plan::traffic() const {
  const detail::PlanState& state = *state_;
  return {state.exchanges, state.program.sent_messages, state.program.sent_bytes};
}

std::string Plan::explain() const {
  return detail::text("device: ", device().info().id, ", ", state_->staged ? "staged" : "direct",
                      '\n', state_->phases, "sent: ", traffic().bytes,
                      " bytes, scratch: ", scratch_bytes(), " bytes, staging: ", staging_bytes(),
                      " bytes\n");
}

void Plan::run(const std::vector<HostSpan>& arguments) const { state_->run(arguments); }

BoundPlan Plan::bind(const std::vector<Buffer>& arguments, const Buffer& scratch) const {
  BoundPlan bound;
  bound.plan_ = state_;
  bound.worker_ = state_->bind(arguments, scratch);
  return bound;
}

void BoundPlan::run() const { plan_->run(*worker_); }

Plan plan_transform(MPI_Comm communicator, const TransformSpec& spec, const DeviceOrName& device) {
  return detail::PlanState::make(communicator, spec, device);
}

Plan plan_convolution(MPI_Comm communicator, const ConvolutionSpec& spec,
                      const DeviceOrName& device) {
  return detail::PlanState::make(communicator, spec, device);
}

}  // namespace ringlet::mpi
