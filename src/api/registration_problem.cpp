#include "api/registration_problem.hpp"

#include <algorithm>
#include <functional>

#include "api/layout.hpp"

namespace ringlet::detail {
namespace {

Layout checked_images(const Layout& layout, std::string_view name) {
  const Scalar scalar = scalar_of(layout.dtype);
  if (is_complex(layout.dtype) || scalar == Scalar::f16 || scalar == Scalar::bf16) {
    refuse(name, " is ", name_of(layout.dtype),
           ", but registration takes uint8, uint16, float32 or float64 pixels");
  }
  return checked(layout, name);
}

// Returns that of one image.
Shape check_shapes(const Shape& reference, const Shape& moved, bool batch) {
  const auto rank = std::ssize(moved) - (batch ? 1 : 0);
  if (rank < 1 || rank > RegistrationProblem::max_rank) {
    refuse("moved has the shape ", text_of(moved),
           batch ? ", but a batch must have an axis for the pairs and then 1 to 3 more"
                 : ", but an image must have 1 to 3 axes. Register a stack as a batch, and "
                   "reduce colour to one channel");
  }
  Shape image(moved.end() - rank, moved.end());
  if (std::ranges::min(image) == 0) {
    refuse("moved has the shape ", text_of(moved), ", but an image needs at least one pixel");
  }
  Shape only_one = moved;
  if (batch) only_one.front() = 1;
  if (reference == moved || reference == image || reference == only_one) return image;
  refuse("reference has the shape ", text_of(reference), " and moved ", text_of(moved),
         batch ? ". Give one reference for each pair or one for all, of the same size as the rest"
               : ". Crop them to the same shape");
}

// An option that holds one number for all axes, one for each, or none to mean `otherwise`.
Shape for_each_axis(const Shape& given, std::string_view name, std::int64_t least,
                    Shape otherwise) {
  if (given.empty()) return otherwise;
  if (given.size() != 1 && given.size() != otherwise.size()) {
    refuse(name, " is ", text_of(given), ", but the images' rank is ", otherwise.size(),
           ". Give one number, or one for each axis");
  }
  if (std::ranges::min(given) < least) {
    refuse(name, " is ", text_of(given), ", but must be at least ", least);
  }
  return given.size() == 1 ? Shape(otherwise.size(), given.front()) : given;
}

Shape checked_window(const RegistrationSpec& spec, const Shape& image) {
  if (spec.window.empty() && !spec.step.empty()) {
    refuse("step is ", text_of(spec.step), ", but there is no window. Give both, or neither");
  }
  Shape window = for_each_axis(spec.window, "window", 1, image);
  if (!std::ranges::equal(window, image, std::less_equal())) {
    refuse("window is ", text_of(window), ", but the images are only ", text_of(image),
           ". Use a window that fits");
  }
  if (std::ranges::max(window) > RegistrationProblem::max_side) {
    refuse("registration takes sides of up to ", RegistrationProblem::max_side, ", not ",
           text_of(window), ". Register a part, or use a window");
  }
  return window;
}

Shape halves(Shape lengths, std::int64_t least) {
  for (std::int64_t& length : lengths) length = std::max(length / 2, least);
  return lengths;
}

// With one batch axis, for the pairs.
ImageStack stack_of(const Layout& layout, std::size_t rank) {
  const Strides& strides = layout.strides;
  return {scalar_of(layout.dtype),
          layout.offset,
          {strides.size() > rank ? strides.front() : 0},
          {strides.end() - static_cast<std::ptrdiff_t>(rank), strides.end()}};
}

// Windows are images that overlap, along one more batch axis.
void add_windows(RegistrationProblem& problem, std::size_t axis, std::int64_t count,
                 std::int64_t step) {
  if (count == 1) return;
  const bool replaces = problem.batch.back() == 1;
  const auto append = [replaces](Shape& values, std::int64_t value) {
    (replaces ? values.back() : values.emplace_back()) = value;
  };
  append(problem.batch, count);
  for (ImageStack* stack : {&problem.reference, &problem.moved}) {
    append(stack->batch_strides, stack->strides[axis] * step);
  }
}

}  // namespace

CheckedRegistration check_registration(const RegistrationSpec& spec) {
  const Layout reference = checked_images(spec.reference, "reference");
  const Layout moved = checked_images(spec.moved, "moved");
  const Shape image = check_shapes(reference.shape, moved.shape, spec.batch);
  const Shape window = checked_window(spec, image);
  const Shape reach = halves(window, 0);

  RegistrationProblem problem{.batch = {spec.batch ? moved.shape.front() : 1},
                              .shape = window,
                              .max_shift = for_each_axis(spec.max_shift, "max_shift", 0, reach),
                              .reference = stack_of(reference, image.size()),
                              .moved = stack_of(moved, image.size()),
                              .subpixel = spec.subpixel};
  for (std::size_t axis = 0; axis < image.size(); ++axis) {
    problem.max_shift[axis] = std::min(problem.max_shift[axis], reach[axis]);
  }

  CheckedRegistration result;
  Layout results{DType::float32, problem.batch};
  if (!spec.window.empty()) result.steps = for_each_axis(spec.step, "step", 1, halves(window, 1));
  for (std::size_t axis = 0; axis < result.steps.size(); ++axis) {
    results.shape.push_back((image[axis] - window[axis]) / result.steps[axis] + 1);
    add_windows(problem, axis, results.shape.back(), result.steps[axis]);
  }
  results.shape.push_back(problem.result_floats());
  result.arguments = {{"reference", spec.reference, reference.bytes(), true, false},
                      {"moved", spec.moved, moved.bytes(), true, false},
                      {"results", results, checked(results, "results").bytes(), false, true}};
  if (problem.pairs() > 0) result.problems.push_back(problem);
  return result;
}

}  // namespace ringlet::detail
