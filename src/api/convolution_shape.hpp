// The first half of lowering a convolution: its shapes and types, and the transforms' lengths.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "api/step_lowering.hpp"
#include "ringlet/convolution.hpp"

namespace ringlet::detail {

// One transformed axis. The output is a range of a circular convolution of `length` points.
struct ConvolvedAxis {
  int axis = 0;
  std::int64_t length = 1;
  std::int64_t kernel_first =
      0;  // The kernel's entries that reach the output, once it is reversed.
  std::int64_t kernel_length = 1;
  std::int64_t output_start = 0;
  std::int64_t output_length = 1;
};

// Overlap-save along the only transformed axis, whose members then describe one frame.
struct Frames {
  std::int64_t count = 1;
  std::int64_t first_sample = 0;  // Of frame 0. Each further one starts `output_length` later.
  // In a circle, the frames at one end also read the samples that lie this much further on.
  std::int64_t wrap = 0;
};

// Every shape and layout here has the same rank, with lengths of 1 where an array lacks an axis.
struct ConvolutionShape {
  Layout input;  // These three have passed `checked`.
  Layout kernel;
  Layout output;
  Layout declared_output;  // What `output_layout` gives, with no summed axis.
  Layout factors;          // The kernel's spectrum.
  Shape spectrum;          // That of the products.

  std::vector<ConvolvedAxis> axes;
  std::optional<int> summed;
  std::optional<Frames> frames;
  Scalar precision = Scalar::f32;
  bool real = true;  // The last of `axes` is halved.

  // Their taps have a stride for each axis, and a position in `arrays`, where the factors come
  // first whether or not there is a kernel.
  std::optional<Step> load;
  Step product;
  std::optional<Step> store;
  std::vector<StepArray> arrays;
  int factor_arrays = 1;  // A split spectrum takes two.
};

// Refuses axes, modes, types and shapes that do not fit together.
ConvolutionShape convolution_shape(const ConvolutionSpec& spec);

}  // namespace ringlet::detail
