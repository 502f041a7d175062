// Whole jobs on one thread, as C functions that jobs.py calls beside OpenCV and SciPy.
#include <array>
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

// Of two 128×128 pictures, with a plan that is made once. Writes the shift's row and column.
extern "C" void bench_register(const float* reference, const float* moved, float* shift) {
  static const ringlet::Layout picture{ringlet::DType::float32, {128, 128}};
  static const std::size_t bytes = picture.bytes();
  static const ringlet::Plan plan = ringlet::plan_registration({picture, picture}, one_thread());
  std::array<float, 4> result{};
  plan.run({{reference, bytes}, {moved, bytes}, result});
  std::memcpy(shift, result.data(), 2 * sizeof(float));
}

// `shapes` holds the input's and then the kernel's. The result is allocated, as SciPy's is, and
// copied to `output` unless that is null.
extern "C" void bench_convolve(bool float64, int rank, const std::int64_t* shapes,
                               const void* input, const void* kernel, void* output) {
  (float64 ? convolve<double> : convolve<float>)(rank, shapes, input, kernel, output);
}
