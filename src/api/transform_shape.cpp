#include "api/transform_shape.hpp"

#include <algorithm>
#include <array>

#include "api/layout.hpp"

namespace ringlet::detail {
namespace {

std::vector<std::size_t> axes_of(const TransformSpec& spec) {
  const std::int64_t rank = std::ssize(spec.input.shape);
  if (rank == 0) refuse("input has no axes to transform. Give it a shape, such as (1)");
  Shape listed(spec.axes.begin(), spec.axes.end());
  if (listed.empty()) {
    const std::int64_t count = spec.lengths.empty() ? rank : std::ssize(spec.lengths);
    if (count > rank) {
      refuse("the lengths ", text_of(spec.lengths), " are too many for input of shape ",
             text_of(spec.input.shape));
    }
    for (std::int64_t axis = rank - count; axis < rank; ++axis) listed.push_back(axis);
  }
  std::vector<std::size_t> axes;
  for (const std::int64_t axis : listed) {
    if (axis < -rank || axis >= rank) {
      refuse("axis ", axis, " is out of range for input of shape ", text_of(spec.input.shape),
             ". Use one from ", -rank, " to ", rank - 1);
    }
    const auto index = static_cast<std::size_t>(axis < 0 ? axis + rank : axis);
    if (std::find(axes.begin(), axes.end(), index) != axes.end()) {
      refuse("the axes ", text_of(listed), " name axis ", index, " twice. List each once");
    }
    axes.push_back(index);
  }
  return axes;
}

Shape lengths_of(const TransformSpec& spec, const std::vector<std::size_t>& axes) {
  if (!spec.lengths.empty() && spec.lengths.size() != axes.size()) {
    refuse("there are ", spec.lengths.size(), " lengths for ", axes.size(),
           " axes. Give one length for each axis, or none");
  }
  Shape lengths = spec.lengths;
  for (const std::size_t axis : axes) {
    if (spec.input.shape[axis] == 0) {
      refuse("input of shape ", text_of(spec.input.shape), " has length 0 along axis ", axis,
             ". A transform needs at least one point");
    }
    if (spec.lengths.empty()) lengths.push_back(spec.input.shape[axis]);
  }
  if (spec.lengths.empty() && spec.kind == Transform::irfft) {
    lengths.back() = 2 * (lengths.back() - 1);
    if (lengths.back() == 0) {
      refuse("irfft of one entry has the default length 2(1 - 1) = 0. Give the length, such as 1");
    }
  }
  if (*std::min_element(lengths.begin(), lengths.end()) < 1) {
    refuse("the lengths are ", text_of(lengths), ", but each must be at least 1");
  }
  return lengths;
}

bool gives_complex(const Step& step) { return step.expression.imag >= 0; }

// Whether the values that enter the transform are complex.
bool takes_complex(const TransformShape& shape) {
  return shape.load ? gives_complex(*shape.load) : is_complex(shape.input.dtype);
}

void check_input_type(const TransformSpec& spec, const TransformShape& shape) {
  const bool complex = takes_complex(shape);
  const std::string cause = spec.load ? "the load step gives complex values"
                                      : concat("input is ", ringlet::name_of(spec.input.dtype));
  if (spec.kind == Transform::rfft && complex) {
    refuse("rfft takes real input, but ", cause, ". Use fft");
  }
  if (spec.kind == Transform::irfft && !complex && !spec.load) {
    refuse("irfft takes complex input, but ", cause, ". Convert it to a complex type");
  }
  if (is_cosine_or_sine(spec.kind) && complex && (spec.load || spec.store)) {
    refuse("with a step, ", name_of(spec.kind), " takes real values, but ", cause,
           ". Transform the real and imaginary parts one at a time");
  }
}

// In place, both sides have the same strides and offset in bytes, but for a real transform's last.
// Where that cannot be, the result is a near miss, which the in-place check then refuses.
void lay_over_input(Layout& output, const TransformSpec& spec, const TransformShape& shape) {
  const auto converted = [&](std::int64_t count) {
    if (spec.kind == Transform::rfft) return count / 2;
    return spec.kind == Transform::irfft ? count * 2 : count;
  };
  output.offset = converted(shape.input.offset);
  const Strides own = contiguous_strides(output.shape);
  for (std::size_t axis = 0; axis < own.size(); ++axis) {
    const bool free = shape.input.shape[axis] <= 1 || shape.input.size() == 0;
    output.strides.push_back(free ? own[axis] : converted(shape.input.strides[axis]));
  }
  if (is_real_transform(spec.kind)) output.strides[shape.axes.back()] = 1;
}

Shape result_shape(const TransformSpec& spec, const TransformShape& shape) {
  Shape result = spec.input.shape;
  for (std::size_t index = 0; index < shape.axes.size(); ++index) {
    result[shape.axes[index]] = shape.lengths[index];
  }
  if (spec.kind == Transform::rfft) result[shape.axes.back()] = shape.lengths.back() / 2 + 1;
  return checked({.shape = result}, "output").shape;
}

// Lowers the store step too, since that decides whether the result is complex.
Layout natural_output(const TransformSpec& spec, TransformShape& shape) {
  Layout output{.shape = result_shape(spec, shape)};
  bool complex =
      is_cosine_or_sine(spec.kind) ? takes_complex(shape) : spec.kind != Transform::irfft;
  if (spec.store) {
    shape.store =
        lower_step(spec.store, {"store", output.shape, complex, shape.precision}, shape.arrays);
    complex = gives_complex(*shape.store);
  }
  const DType input = spec.input.dtype;
  output.dtype = dtype_from(is_integer(input) ? Scalar::f32 : scalar_of(input), complex);
  output.split = complex && spec.input.split;
  if (spec.in_place) lay_over_input(output, spec, shape);
  return output;
}

void check_given_output(const TransformSpec& spec, const Layout& given, const Layout& natural) {
  if (is_integer(given.dtype)) {
    refuse("output is ", ringlet::name_of(given.dtype),
           ", but a transform gives floating types. Use float32 or float64");
  }
  const bool complex = is_complex(natural.dtype);
  if (spec.store && complex && !is_complex(given.dtype)) {
    refuse("output is ", ringlet::name_of(given.dtype),
           ", but the store step gives complex values. End it with real, abs or norm, or use ",
           ringlet::name_of(natural.dtype));
  }
  if (!spec.store && is_complex(given.dtype) != complex) {
    refuse("output is ", ringlet::name_of(given.dtype), ", but ", name_of(spec.kind), " of ",
           ringlet::name_of(spec.input.dtype), " gives a ", complex ? "complex" : "real",
           " result. Use a type such as ", ringlet::name_of(natural.dtype));
  }
  if (given.shape != natural.shape) {
    refuse("output has the shape ", text_of(given.shape), ", but this ", name_of(spec.kind),
           " gives ", text_of(natural.shape), ". Use that shape, or set lengths");
  }
}

}  // namespace

std::string_view name_of(Transform kind) {
  constexpr std::array names{"fft", "ifft", "rfft", "irfft", "dct", "idct", "dst", "idst"};
  const auto index = static_cast<std::size_t>(kind);
  if (index >= names.size()) refuse("kind ", static_cast<int>(kind), " is not a Transform");
  return names[index];
}

bool is_cosine_or_sine(Transform kind) { return kind >= Transform::dct; }

bool is_real_transform(Transform kind) {
  return kind == Transform::rfft || kind == Transform::irfft;
}

TransformShape transform_shape(const TransformSpec& spec, std::optional<DType> output_type) {
  name_of(spec.kind);  // Refuses an unknown one.
  TransformShape shape;
  shape.input = checked(spec.input, "input");
  const DType input = spec.input.dtype;
  const DType output = spec.output ? spec.output->dtype : output_type.value_or(input);
  if (scalar_of(input) == Scalar::f64 || scalar_of(output) == Scalar::f64) {
    shape.precision = Scalar::f64;
  }
  if (spec.load || is_integer(input)) {
    shape.load = lower_step(
        spec.load ? spec.load : [](step::Expr value) { return value; },
        {"load", spec.input.shape, is_complex(input), shape.precision}, shape.arrays);
  }
  check_input_type(spec, shape);
  shape.axes = axes_of(spec);
  shape.lengths = lengths_of(spec, shape.axes);
  const Layout natural = natural_output(spec, shape);
  shape.declared_output = spec.output.value_or(natural);
  if (output_type) shape.declared_output.dtype = *output_type;
  check_given_output(spec, shape.declared_output, natural);
  shape.output = checked(shape.declared_output, "output");
  return shape;
}

}  // namespace ringlet::detail
