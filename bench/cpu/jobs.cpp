// Whole jobs on one thread, as C functions that jobs.py calls beside OpenCV and SciPy.
#include <cstring>

#include "ringlet/convolution.hpp"
#include "ringlet/registration.hpp"

namespace {

using ringlet::View;

const ringlet::Device& one_thread() {
  static const ringlet::Device device("cpu", {.threads = 1});
  return device;
}

template <class Real>
void convolve(int rank, const std::int64_t* shapes, const void* input, const void* kernel,
              void* output) {
  const ringlet::Shape input_shape(shapes, shapes + rank);
  const ringlet::Shape kernel_shape(shapes + rank, shapes + std::ptrdiff_t{2} * rank);
  const auto result = ringlet::convolve(
      View<const Real>(static_cast<const Real*>(input), input_shape),
      View<const Real>(static_cast<const Real*>(kernel), kernel_shape), {.device = one_thread()});
  if (output != nullptr) std::memcpy(output, result.data(), result.size() * sizeof(Real));
}

}  // namespace

// Writes the shift's row and column.
extern "C" void bench_register(std::int64_t side, const float* reference, const float* moved,
                               float* shift) {
  const ringlet::Registration found =
      ringlet::register_pair(View<const float>(reference, {side, side}),
                             View<const float>(moved, {side, side}), {.device = one_thread()});
  std::memcpy(shift, found.shift.data(), 2 * sizeof(float));
}

// `shapes` holds the input's and then the kernel's. The result is allocated, as SciPy's is, and
// copied to `output` unless that is null.
extern "C" void bench_convolve(bool float64, int rank, const std::int64_t* shapes,
                               const void* input, const void* kernel, void* output) {
  (float64 ? convolve<double> : convolve<float>)(rank, shapes, input, kernel, output);
}
