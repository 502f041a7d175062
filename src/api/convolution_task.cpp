// Arrays are described over the job's dimensions, which are the arrays' axes and then the frames.
// Only `problem_of` sorts those into a problem's axes, batch and summed axis.
#include "api/convolution_task.hpp"

#include <algorithm>
#include <utility>

#include "api/convolution_shape.hpp"
#include "api/layout.hpp"
#include "api/transform_problem.hpp"
#include "runtime/batch.hpp"

namespace ringlet::detail {
namespace {

// One end of a problem, with a stride for each dimension in every index.
struct Side {
  Operand operand;
  Shape shape;
  Strides strides;
  Edge edge;
};

Side side_of(const Layout& layout, int argument) {
  Side side{operand_of(layout, argument), layout.shape, layout.strides};
  side.shape.push_back(1);
  side.strides.push_back(0);
  return side;
}

// `step`, with no stride along the frames and with `numbers` for its arrays.
Step on_dimensions(Step step, const std::vector<int>& numbers) {
  for (Tap& tap : step.taps) {
    tap.index.strides.push_back(0);
    if (tap.array) tap.array->argument = numbers.at(tap.array->argument);
  }
  return step;
}

// Only a step can read integers, or real numbers into a complex filter.
Step plain_load(const Layout& layout, Scalar precision, bool conjugate) {
  std::vector<StepArray> none;
  return lower_step([&](const step::Expr& value) { return conjugate ? conj(value) : value; },
                    {"load", layout.shape, is_complex(layout.dtype), precision}, none);
}

// Coordinate i along `axis`, in frame f, becomes the array's entry `first` + f·`hop` + i.
void shift(Side& side, int axis, std::int64_t first, std::int64_t hop) {
  const auto move = [&](std::int64_t& offset, Strides& strides) {
    offset += first * strides[axis];
    strides.back() += hop * strides[axis];
  };
  move(side.operand.offset, side.strides);
  for (Window& window : side.edge.windows) move(window.index.offset, window.index.strides);
  if (!side.edge.step) return;
  for (Tap& tap : side.edge.step->taps) move(tap.index.offset, tap.index.strides);
}

// Keeps to the entries that it now has along `axis`, however the side is shifted later.
void confine(Side& side, int axis) {
  Window window{{0, Strides(side.strides.size())}, side.shape[axis]};
  window.index.strides[axis] = 1;
  side.edge.windows.push_back(std::move(window));
}

// The transform from one side to the other. Its batch is the output's other dimensions.
TransformProblem problem_of(const ConvolutionShape& shape, TransformKind kind, const Side& input,
                            const Side& output, std::optional<Step> spectrum = {},
                            std::optional<Axis> summed = {}) {
  TransformProblem problem{.kind = kind,
                           .precision = shape.precision,
                           .input = input.operand,
                           .output = output.operand,
                           .load = input.edge,
                           .store = output.edge,
                           .spectrum = std::move(spectrum),
                           .summed = summed};
  std::vector<int> order;
  for (const ConvolvedAxis& axis : shape.axes) {
    order.push_back(axis.axis);
    Axis& added = problem.axes.emplace_back(Axis{
        axis.length, input.shape[axis.axis], input.strides[axis.axis], output.strides[axis.axis]});
    if (problem.spectrum && axis.output_length < axis.length) {
      added.output_start = axis.output_start;
      added.output_length = axis.output_length;
    }
  }
  for (int axis = 0; axis < std::ssize(output.shape); ++axis) {
    if (std::find(order.begin(), order.end(), axis) != order.end()) continue;
    order.push_back(axis);
    const std::int64_t length = output.shape[axis];
    problem.batch.push_back({length, length, input.strides[axis], output.strides[axis]});
  }
  if (summed) order.push_back(shape.summed.value());

  const auto arrange = [&](LinearIndex& index) {
    Strides strides;
    for (const int axis : order) strides.push_back(index.strides[axis]);
    index.strides = std::move(strides);
  };
  for (Tap* tap : runtime::taps_of(problem)) arrange(tap->index);
  for (Window& window : problem.load.windows) arrange(window.index);
  for (Window& window : problem.store.windows) arrange(window.index);
  runtime::simplify_batch(problem);
  return problem;
}

TransformKind forward_kind(const ConvolutionShape& shape) {
  return shape.real ? TransformKind::real_to_complex : TransformKind::forward;
}

TransformProblem kernel_problem(const ConvolutionSpec& spec, const ConvolutionShape& shape,
                                int kernel_argument, int factors_argument) {
  const bool reversed = spec.correlate && spec.mode != ConvolutionMode::circular;
  const bool conjugate = reversed && is_complex(shape.kernel.dtype);
  Side kernel = side_of(shape.kernel, kernel_argument);
  for (const ConvolvedAxis& axis : shape.axes) {
    if (reversed) {
      shift(kernel, axis.axis, kernel.shape[axis.axis] - 1, 0);
      kernel.strides[axis.axis] *= -1;
    }
    shift(kernel, axis.axis, axis.kernel_first, 0);
    kernel.shape[axis.axis] = axis.kernel_length;
  }
  if (conjugate || is_integer(shape.kernel.dtype)) {
    kernel.edge.step = plain_load(shape.kernel, shape.precision, conjugate);
  }
  return problem_of(shape, forward_kind(shape), kernel, side_of(shape.factors, factors_argument));
}

// A filter of one axis that also takes the input from `distance` entries further on. Its window
// lets each entry of a frame come from only one of the two places.
TransformProblem wrapped(TransformProblem filter, std::int64_t distance) {
  filter.summed = Axis{2, 2, distance * filter.axes.front().input_stride};
  for (Tap* tap : runtime::taps_of(filter)) tap->index.strides.push_back(0);
  for (Window& window : filter.store.windows) window.index.strides.push_back(0);
  for (Window& window : filter.load.windows) window.index.strides.push_back(distance);
  if (!filter.load.step) return filter;
  for (Tap& tap : filter.load.step->taps)
    tap.index.strides.back() = distance * tap.index.strides.front();
  return filter;
}

// Adds the problems that take the input to the output, once the factors are there.
class Filter {
 public:
  Filter(const ConvolutionShape& shape, int output_argument, const std::vector<int>& numbers)
      : shape_(shape),
        input_(side_of(shape.input, 0)),
        output_(side_of(shape.output, output_argument)),
        product_(on_dimensions(shape.product, numbers)) {
    const DType dtype = shape.input.dtype;
    if (shape.load) {
      input_.edge.step = on_dimensions(*shape.load, numbers);
    } else if (is_integer(dtype) || (!shape.real && !is_complex(dtype))) {
      input_.edge.step = plain_load(shape.input, shape.precision, false);
    }
    if (shape.store) output_.edge.step = on_dimensions(*shape.store, numbers);
    if (shape.frames) cut_into(*shape.frames);
  }

  void add_to(Task& task) const {
    const Frames frames = shape_.frames.value_or(Frames{});
    if (frames.wrap == 0) {
      task.problems.emplace_back(filter_of(0, frames.count));
      return;
    }
    const ConvolvedAxis& axis = shape_.axes.front();
    const std::int64_t whole = (-frames.wrap - axis.length) / axis.output_length + 1;
    const bool at_start = frames.wrap > 0;
    task.problems.emplace_back(at_start ? filter_of(1, frames.count) : filter_of(0, whole));
    if (!at_start && whole == frames.count) return;
    task.problems.emplace_back(
        wrapped(at_start ? filter_of(0, 1) : filter_of(whole, frames.count), frames.wrap));
  }

 private:
  // For a range of the frames.
  [[nodiscard]] TransformProblem filter_of(std::int64_t first, std::int64_t end) const {
    Side input = input_;
    Side output = output_;
    for (Side* side : {&input, &output}) {
      shift(*side, static_cast<int>(side->shape.size()) - 1, first, 0);
      side->shape.back() = end - first;
    }
    TransformProblem filter =
        problem_of(shape_, shape_.real ? TransformKind::real_filter : TransformKind::filter, input,
                   output, product_, summed_axis());
    for (const ConvolvedAxis& axis : shape_.axes) filter.scale *= static_cast<double>(axis.length);
    filter.scale = 1 / filter.scale;
    return filter;
  }

  void cut_into(const Frames& frames) {
    const ConvolvedAxis& axis = shape_.axes.front();
    confine(input_, axis.axis);
    confine(output_, axis.axis);
    shift(input_, axis.axis, frames.first_sample, axis.output_length);
    shift(output_, axis.axis, 0, axis.output_length);
    input_.shape[axis.axis] = axis.length;
  }

  [[nodiscard]] std::optional<Axis> summed_axis() const {
    if (!shape_.summed || shape_.spectrum[*shape_.summed] == 1) return {};
    const std::int64_t length = shape_.spectrum[*shape_.summed];
    return Axis{length, length, input_.strides[*shape_.summed]};
  }

  const ConvolutionShape& shape_;
  Side input_;
  Side output_;
  Step product_;
};

// Returns the argument's number.
int add_argument(Task& task, const char* name, const Layout& layout, bool written) {
  const auto number = static_cast<int>(task.arguments.size());
  add_arguments(task.arguments, {name, layout, layout.bytes(), !written, written});
  return number;
}

int add_prepared(Task& task, const ConvolutionShape& shape, bool written) {
  return add_argument(task, "prepared", {shape.factors.dtype, shape.factors.shape}, written);
}

}  // namespace

Task convolution_task(const ConvolutionSpec& spec, const std::vector<std::byte>* factors) {
  const ConvolutionShape shape = convolution_shape(spec);
  Task task;
  task.cap_scratch(spec.max_scratch_bytes);
  task.tune = spec.tune;
  add_argument(task, "input", spec.input, false);
  int kernel = 0;
  if (spec.kernel && factors == nullptr) {
    kernel = spec.kernel_form == KernelForm::prepared
                 ? add_prepared(task, shape, false)
                 : add_argument(task, "kernel", *spec.kernel, false);
  }
  const int output = add_argument(task, "output", shape.declared_output, true);
  const std::vector<StepArray> extras(shape.arrays.begin() + shape.factor_arrays,
                                      shape.arrays.end());
  std::vector<int> numbers = numbers_of(extras, static_cast<int>(task.arguments.size()));
  const std::vector<StepArray> constants = add_named(extras, task.arguments);
  if (shape.output.size() == 0) return task;

  for (const StepArray& array : constants) task.add_constant(*array.values);
  for (int part = shape.factor_arrays; part-- > 0;) numbers.insert(numbers.begin(), kernel + part);
  if (factors != nullptr) {
    numbers.front() = task.add_constant(*factors);
  } else if (spec.kernel && spec.kernel_form == KernelForm::values) {
    numbers.front() = task.add_temporary(static_cast<std::int64_t>(shape.factors.bytes()));
    task.problems.emplace_back(kernel_problem(spec, shape, kernel, numbers.front()));
  }
  Filter(shape, output, numbers).add_to(task);
  return task;
}

Task kernel_task(const ConvolutionSpec& spec) {
  const ConvolutionShape shape = convolution_shape(spec);
  if (!spec.kernel || spec.kernel_form == KernelForm::spectrum) {
    refuse("plan_kernel needs a kernel of values, but this specification has ",
           spec.kernel ? "a spectrum" : "none", ". Use plan_convolution alone");
  }
  Task task;
  task.cap_scratch(spec.max_scratch_bytes);
  task.tune = spec.tune;
  const int kernel = add_argument(task, "kernel", *spec.kernel, false);
  const int prepared = add_prepared(task, shape, true);
  if (shape.factors.size() > 0)
    task.problems.emplace_back(kernel_problem(spec, shape, kernel, prepared));
  return task;
}

}  // namespace ringlet::detail
