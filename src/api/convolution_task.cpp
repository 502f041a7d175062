// Arrays are described over the job's dimensions, which are the arrays' axes and then the frames.
// Only `problem_of` sorts those into a problem's axes, batch and summed axis.
#include "api/convolution_task.hpp"

#include <algorithm>
#include <utility>

#include "api/convolution_shape.hpp"
#include "api/layout.hpp"
#include "runtime/batch.hpp"

namespace ringlet::detail {
namespace {

// A filter transforms its input again for each output channel. With more input channels than this,
// storing their spectra costs less.
constexpr std::int64_t max_fused_channels = 8;

// One end of a problem, with a stride for each dimension in every index.
struct Side {
  Operand operand;
  Shape shape;
  Strides strides;
  Edge edge;
};

Side side_of(const Layout& layout, int argument) {
  const Form form = is_complex(layout.dtype) ? Form::interleaved : Form::real;
  Side side{{scalar_of(layout.dtype), form, layout.offset, argument}, layout.shape, layout.strides};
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

// Keeps to the entries from 0 up to `limit` along `axis`, however the side is shifted later.
void confine(Side& side, const Layout& layout, int axis, std::int64_t limit) {
  Window window{{0, Strides(side.strides.size())}, limit};
  window.index.strides[axis] = 1;
  side.edge.windows.push_back(std::move(window));
  side.edge.elements = static_cast<std::int64_t>(layout.bytes() / size_of(layout.dtype));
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

  void add_to(Task& task) {
    const std::int64_t channels = shape_.summed ? shape_.spectrum[*shape_.summed] : 1;
    TransformProblem last =
        channels <= max_fused_channels
            ? problem_of(shape_, shape_.real ? TransformKind::real_filter : TransformKind::filter,
                         input_, output_, product_, summed_axis(input_))
            : from_stored_spectra(task);
    for (const ConvolvedAxis& axis : shape_.axes) last.scale *= static_cast<double>(axis.length);
    last.scale = 1 / last.scale;
    task.problems.emplace_back(std::move(last));
  }

 private:
  void cut_into(const Frames& frames) {
    const ConvolvedAxis& axis = shape_.axes.front();
    confine(input_, shape_.input, axis.axis, input_.shape[axis.axis]);
    confine(output_, shape_.output, axis.axis, output_.shape[axis.axis]);
    shift(input_, axis.axis, frames.first_sample, axis.output_length);
    shift(output_, axis.axis, 0, axis.output_length);
    input_.shape[axis.axis] = axis.length;
    input_.shape.back() = output_.shape.back() = frames.count;
  }

  [[nodiscard]] std::optional<Axis> summed_axis(const Side& input) const {
    if (!shape_.summed || shape_.spectrum[*shape_.summed] == 1) return {};
    const std::int64_t length = shape_.spectrum[*shape_.summed];
    return Axis{length, length, input.strides[*shape_.summed]};
  }

  // Adds the forward transform, and returns the backward one. Windows crop its output.
  TransformProblem from_stored_spectra(Task& task) {
    Layout layout{dtype_from(shape_.precision, true), input_.shape};
    for (const ConvolvedAxis& axis : shape_.axes) {
      layout.shape[axis.axis] = shape_.spectrum[axis.axis];
      if (axis.output_length == axis.length) continue;
      confine(output_, shape_.output, axis.axis, axis.output_length);
      shift(output_, axis.axis, -axis.output_start, 0);
    }
    // In memory the frames come first, so that each spectrum is contiguous.
    std::rotate(layout.shape.begin(), layout.shape.end() - 1, layout.shape.end());
    layout = checked(layout, "the input's spectrum");
    Side spectra = side_of(layout, task.add_temporary(static_cast<std::int64_t>(layout.bytes())));
    for (Shape* values : {&spectra.shape, &spectra.strides}) {
      values->back() = values->front();
      values->erase(values->begin());
    }
    task.problems.emplace_back(problem_of(shape_, forward_kind(shape_), input_, spectra));
    spectra.edge.step = product_;
    return problem_of(shape_,
                      shape_.real ? TransformKind::complex_to_real : TransformKind::backward,
                      spectra, output_, {}, summed_axis(spectra));
  }

  const ConvolutionShape& shape_;
  Side input_;
  Side output_;
  Step product_;
};

Argument argument_of(const char* name, const Layout& layout, bool written) {
  return {name, layout, layout.bytes(), !written, written};
}

Argument prepared_argument(const ConvolutionShape& shape, bool written) {
  return argument_of("prepared", {shape.factors.dtype, shape.factors.shape}, written);
}

}  // namespace

Task convolution_task(const ConvolutionSpec& spec, const std::vector<std::byte>* factors) {
  const ConvolutionShape shape = convolution_shape(spec);
  Task task{{argument_of("input", spec.input, false)}};
  task.cap_scratch(spec.max_scratch_bytes);
  if (spec.kernel && factors == nullptr) {
    task.arguments.push_back(spec.kernel_form == KernelForm::prepared
                                 ? prepared_argument(shape, false)
                                 : argument_of("kernel", *spec.kernel, false));
  }
  const auto output = static_cast<int>(task.arguments.size());
  task.arguments.push_back(argument_of("output", shape.declared_output, true));
  const std::vector<StepArray> extras(shape.arrays.begin() + 1, shape.arrays.end());
  std::vector<int> numbers = numbers_of(extras, output + 1);
  const std::vector<StepArray> constants = add_named(extras, task.arguments);
  if (shape.output.size() == 0) return task;

  for (const StepArray& array : constants) task.add_constant(*array.values);
  constexpr int kernel = 1;
  numbers.insert(numbers.begin(), kernel);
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
  Task task{{argument_of("kernel", *spec.kernel, false), prepared_argument(shape, true)}};
  task.cap_scratch(spec.max_scratch_bytes);
  if (shape.factors.size() > 0) task.problems.emplace_back(kernel_problem(spec, shape, 0, 1));
  return task;
}

}  // namespace ringlet::detail
