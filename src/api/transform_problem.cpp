#include "api/transform_problem.hpp"

#include <algorithm>
#include <cmath>

#include "api/layout.hpp"
#include "api/overlap.hpp"
#include "api/transform_shape.hpp"
#include "runtime/batch.hpp"

namespace ringlet::detail {
namespace {

bool is_inverse(Transform kind) {
  return kind == Transform::ifft || kind == Transform::irfft || kind == Transform::idct ||
         kind == Transform::idst;
}

TransformKind kind_of(Transform kind) {
  if (kind == Transform::fft) return TransformKind::forward;
  if (kind == Transform::ifft) return TransformKind::backward;
  if (kind == Transform::rfft) return TransformKind::real_to_complex;
  if (kind == Transform::irfft) return TransformKind::complex_to_real;
  const bool cosine = kind == Transform::dct || kind == Transform::idct;
  return cosine ? TransformKind::cosine : TransformKind::sine;
}

void set_kind(TransformProblem& problem, const TransformSpec& spec, const Shape& lengths) {
  problem.kind = kind_of(spec.kind);
  if (!is_cosine_or_sine(spec.kind)) {
    if (spec.type || spec.orthogonalize) {
      refuse(spec.type ? "type" : "orthogonalize", " applies to dct and dst, not to ",
             name_of(spec.kind), ". Leave it unset");
    }
    return;
  }
  const int type = spec.type.value_or(2);
  if (type < 1 || type > 4) refuse("type is ", type, ", but must be 1, 2, 3 or 4");
  if (type == 1 && problem.kind == TransformKind::cosine &&
      std::find(lengths.begin(), lengths.end(), 1) != lengths.end()) {
    refuse("a DCT of type 1 needs at least 2 points along each axis, but the lengths are ",
           text_of(lengths), ". Leave that axis out, or use another type");
  }
  // Types 1 and 4 undo themselves, and types 2 and 3 each other.
  problem.type = is_inverse(spec.kind) && (type == 2 || type == 3) ? 5 - type : type;
  problem.orthogonalize = spec.orthogonalize.value_or(spec.norm == Norm::ortho);
}

// The length of the periodic signal that a transform of `length` points stands for.
std::int64_t period_of(const TransformProblem& problem, std::int64_t length) {
  if (problem.type == 0) return length;
  if (problem.type != 1) return 2 * length;
  return 2 * (problem.kind == TransformKind::cosine ? length - 1 : length + 1);
}

double scale_of(const TransformProblem& problem, const TransformSpec& spec, const Shape& lengths) {
  long double points = 1;
  for (const std::int64_t length : lengths) points *= period_of(problem, length);
  if (spec.norm == Norm::ortho) return static_cast<double>(1 / std::sqrt(points));
  if (spec.norm != Norm::backward && spec.norm != Norm::forward) {
    refuse("norm ", static_cast<int>(spec.norm), " is not a Norm");
  }
  return is_inverse(spec.kind) == (spec.norm == Norm::backward) ? static_cast<double>(1 / points)
                                                                : 1;
}

std::vector<std::size_t> batch_axes(const TransformShape& shape) {
  std::vector<std::size_t> axes;
  for (std::size_t axis = 0; axis < shape.input.shape.size(); ++axis) {
    const bool free = std::find(shape.axes.begin(), shape.axes.end(), axis) == shape.axes.end();
    if (free && shape.input.shape[axis] > 1) axes.push_back(axis);
  }
  return axes;
}

void set_axes(TransformProblem& problem, const TransformShape& shape) {
  const auto axis_at = [&](std::size_t axis, std::int64_t length, std::int64_t entries) {
    return Axis{length, std::min(shape.input.shape[axis], entries), shape.input.strides[axis],
                shape.output.strides[axis]};
  };
  for (std::size_t index = 0; index < shape.axes.size(); ++index) {
    const std::int64_t length = shape.lengths[index];
    const bool halved =
        problem.kind == TransformKind::complex_to_real && index + 1 == shape.axes.size();
    problem.axes.push_back(axis_at(shape.axes[index], length, halved ? length / 2 + 1 : length));
  }
  for (const std::size_t axis : batch_axes(shape)) {
    problem.batch.push_back(axis_at(axis, shape.input.shape[axis], shape.input.shape[axis]));
  }
}

void set_steps(TransformProblem& problem, const TransformShape& shape) {
  std::vector<int> axes(shape.axes.begin(), shape.axes.end());
  for (const std::size_t axis : batch_axes(shape)) axes.push_back(static_cast<int>(axis));
  const std::vector<int> numbers =
      numbers_of(shape.arrays, problem.output.argument + (shape.output.split ? 2 : 1));
  if (shape.load) problem.load.step = placed(*shape.load, axes, numbers);
  if (shape.store) problem.store.step = placed(*shape.store, axes, numbers);
}

void check_in_place_types(const TransformSpec& spec, const TransformShape& shape) {
  const Layout& input = shape.input;
  const Layout& output = shape.output;
  const bool real = is_real_transform(spec.kind);
  if (scalar_of(input.dtype) != scalar_of(output.dtype) || (!real && input.dtype != output.dtype)) {
    refuse("in_place cannot turn ", ringlet::name_of(input.dtype), " into ",
           ringlet::name_of(output.dtype), ". Use one type on both sides, or work out of place");
  }
  const bool complex_input = spec.kind != Transform::rfft && !is_cosine_or_sine(spec.kind);
  if ((spec.load || spec.store) && (is_complex(input.dtype) != complex_input ||
                                    (real && is_complex(output.dtype) == complex_input))) {
    refuse("in_place, a step cannot make ", name_of(spec.kind), " turn ",
           ringlet::name_of(input.dtype), " into ", ringlet::name_of(output.dtype),
           ". Work out of place");
  }
  if (real ? input.split || output.split : input.split != output.split) {
    refuse("in_place cannot have a split array on one side only. Work out of place");
  }
}

// Makes the two sides agree wherever a stride cannot matter, and refuses any other difference.
void align_in_place(TransformProblem& problem, const TransformSpec& spec,
                    const TransformShape& shape) {
  const int input_bytes = problem.input.element_bytes();
  const int output_bytes = problem.output.element_bytes();
  const bool real = is_real_transform(spec.kind);
  bool agree = problem.input.offset * input_bytes == problem.output.offset * output_bytes;
  for (std::vector<Axis>* axes : {&problem.axes, &problem.batch}) {
    for (Axis& axis : *axes) {
      const bool row = real && &axis == &problem.axes.back();
      if (axis.length == 1) axis.output_stride = row ? 1 : 0;
      if (axis.input_length == 1) {
        axis.input_stride = row ? 1 : axis.output_stride * output_bytes / input_bytes;
      }
      agree = agree && (row ? axis.input_stride == 1 && axis.output_stride == 1
                            : axis.input_stride * input_bytes == axis.output_stride * output_bytes);
    }
  }
  if (agree) return;
  refuse("in_place needs both sides to have the same offset and strides in bytes",
         real ? ", with a stride of 1 on the halved axis" : "", ". But input has strides ",
         text_of(shape.input.strides), " and offset ", shape.input.offset, ", and output ",
         text_of(shape.output.strides), " and ", shape.output.offset,
         real ? ". Use padded_real_layout for the real side" : ". Use one layout for both",
         ", or work out of place");
}

// All that the transform may write. In place, a real transform owns each row's padding too.
runtime::Region written_region(const TransformProblem& problem) {
  runtime::Region region = runtime::regions_of(problem).back();
  if (problem.in_place() && problem.kind == TransformKind::complex_to_real) {
    region.item.back().length = 2 * (problem.axes.back().length / 2 + 1);
  }
  return region;
}

void check_distinct_outputs(const TransformProblem& problem, const TransformSpec& spec,
                            const TransformShape& shape) {
  if (!may_repeat(written_region(problem).steps())) return;
  const char* remedy = "Give each its own place";
  if (spec.in_place) {
    remedy = is_real_transform(spec.kind)
                 ? "Use padded_real_layout for the real side, or work out of place"
                 : "Leave room for the whole result, or work out of place";
  }
  refuse("output has the shape ", text_of(shape.output.shape), " and the strides ",
         text_of(shape.output.strides), ", so its elements would overlap",
         spec.in_place ? " in_place. " : ". ", remedy);
}

// The real (0) or imaginary (1) parts of a complex problem's arrays, as real arrays.
TransformProblem part_of(TransformProblem problem, int part) {
  const auto select = [&](Operand& operand, std::int64_t Axis::*stride) {
    if (operand.form == Form::split) {
      operand.argument += part;
    } else {
      operand.offset = 2 * operand.offset + part;
      for (Axis& axis : problem.axes) axis.*stride *= 2;
      for (Axis& axis : problem.batch) axis.*stride *= 2;
    }
    operand.form = Form::real;
  };
  select(problem.input, &Axis::input_stride);
  select(problem.output, &Axis::output_stride);
  return problem;
}

// Cosine and sine transforms are real, so they treat the parts of complex data as a batch of two.
std::vector<TransformProblem> real_problems(const TransformProblem& problem) {
  if (problem.type == 0 || problem.input.form == Form::real || problem.load.step) return {problem};
  if (problem.input.form == Form::split || problem.output.form == Form::split) {
    return {part_of(problem, 0), part_of(problem, 1)};
  }
  TransformProblem both = part_of(problem, 0);
  both.batch.push_back({2, 2, 1, 1});
  return {both};
}

std::vector<Argument> arguments_of(const TransformSpec& spec, const TransformShape& shape,
                                   const std::vector<TransformProblem>& problems) {
  std::vector<Argument> arguments;
  if (!spec.in_place) {
    add_arguments(arguments, {"input", spec.input, shape.input.bytes(), true, false});
    add_arguments(arguments, {"output", shape.declared_output, shape.output.bytes(), false, true});
    return arguments;
  }
  std::size_t bytes = shape.input.bytes();
  for (const TransformProblem& problem : problems) {
    bytes = std::max(bytes, static_cast<std::size_t>(written_region(problem).end()));
  }
  add_arguments(arguments, {"data", spec.input, bytes, true, true});
  return arguments;
}

}  // namespace

Operand operand_of(const Layout& layout, int argument) {
  const Form complex_form = layout.split ? Form::split : Form::interleaved;
  return {scalar_of(layout.dtype), is_complex(layout.dtype) ? complex_form : Form::real,
          layout.offset, argument};
}

void add_arguments(std::vector<Argument>& arguments, const Argument& argument) {
  if (!argument.layout.split) return arguments.push_back(argument);
  for (const char* part : {".real", ".imag"}) arguments.emplace_back(argument).name += part;
}

CheckedTransform check_transform(const TransformSpec& spec, std::optional<DType> output_type) {
  const TransformShape shape = transform_shape(spec, output_type);
  TransformProblem problem;
  set_kind(problem, spec, shape.lengths);
  problem.scale = scale_of(problem, spec, shape.lengths);
  const int first_output = shape.input.split ? 2 : 1;
  problem.input = operand_of(shape.input, 0);
  problem.output = operand_of(shape.output, spec.in_place ? 0 : first_output);
  problem.precision = shape.precision;
  if (spec.in_place) check_in_place_types(spec, shape);

  std::vector<TransformProblem> problems;
  if (shape.input.size() > 0) {
    set_axes(problem, shape);
    if (spec.in_place) align_in_place(problem, spec, shape);
    check_distinct_outputs(problem, spec, shape);
    set_steps(problem, shape);
    problems = real_problems(problem);
    for (TransformProblem& each : problems) runtime::simplify_batch(each);
  }
  CheckedTransform result{arguments_of(spec, shape, problems), problems};
  result.constants = add_named(shape.arrays, result.arguments);
  if (problems.empty()) result.constants.clear();
  return result;
}

}  // namespace ringlet::detail
