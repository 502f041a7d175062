#include "api/registration_problem.hpp"

#include <algorithm>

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

void check_shapes(const Shape& reference, const Shape& moved, bool batch) {
  if (moved.size() != (batch ? 3 : 2)) {
    refuse("moved has the shape ", text_of(moved),
           batch ? ", but a batch must be (pairs, rows, columns)"
                 : ", but an image must be (rows, columns). Register a stack as a batch, and "
                   "reduce colour to one channel");
  }
  const Shape image(moved.end() - 2, moved.end());
  if (image[0] == 0 || image[1] == 0) {
    refuse("moved has the shape ", text_of(moved), ", but an image needs at least one pixel");
  }
  if (reference == moved || reference == image) return;
  if (batch && reference == Shape{1, image[0], image[1]}) return;
  refuse("reference has the shape ", text_of(reference), " and moved ", text_of(moved),
         batch ? ". Give one reference for each pair or one for all, of the same size as the rest"
               : ". Crop them to the same shape");
}

ImageStack stack_of(const Layout& layout) {
  const Strides& strides = layout.strides;
  return {scalar_of(layout.dtype), layout.offset, strides.size() == 3 ? strides.front() : 0,
          strides[strides.size() - 2], strides.back()};
}

}  // namespace

CheckedRegistration check_registration(const RegistrationSpec& spec) {
  const Layout reference = checked_images(spec.reference, "reference");
  const Layout moved = checked_images(spec.moved, "moved");
  check_shapes(reference.shape, moved.shape, spec.batch);

  const RegistrationProblem problem{.pairs = spec.batch ? moved.shape.front() : 1,
                                    .rows = moved.shape[moved.shape.size() - 2],
                                    .columns = moved.shape.back(),
                                    .reference = stack_of(reference),
                                    .moved = stack_of(moved),
                                    .subpixel = spec.subpixel};
  const Layout results{DType::float32, {problem.pairs, RegistrationProblem::result_floats}};
  CheckedRegistration result{{{"reference", spec.reference, reference.bytes(), true, false},
                              {"moved", spec.moved, moved.bytes(), true, false},
                              {"results", results, results.bytes(), false, true}}};
  if (problem.pairs > 0) result.problems.push_back(problem);
  return result;
}

}  // namespace ringlet::detail
