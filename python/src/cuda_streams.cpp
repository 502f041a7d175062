#include "cuda_streams.hpp"

#include <dlfcn.h>

namespace ringlet::python {
namespace {

constexpr int success = 0;
constexpr int relaxed_capture_mode = 2;

// Only for a process in which the library has opened a CUDA device, and so found the driver.
template <class... Arguments>
auto driver_function(const char* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
}

bool exchange_capture_mode(int& mode) {
  static const auto exchange = driver_function<int*>("cuThreadExchangeStreamCaptureMode");
  return exchange(&mode) == success;
}

}  // namespace

bool is_capturing(cuda::Stream stream) {
  if (stream == nullptr) return false;  // The legacy stream cannot be captured.
  static const auto query = driver_function<cuda::Stream, int*>("cuStreamIsCapturing");
  int status = 0;
  return query(stream, &status) == success && status != 0;
}

void wait_for_streams(int gpu) {
  int device = 0;
  cuda::Context context = nullptr;
  if (driver_function<int*, int>("cuDeviceGet")(&device, gpu) != success ||
      driver_function<cuda::Context*, int>("cuDevicePrimaryCtxRetain")(&context, device) !=
          success) {
    return;  // The driver has shut down, and its work with it.
  }
  if (driver_function<cuda::Context>("cuCtxPushCurrent_v2")(context) == success) {
    driver_function<>("cuCtxSynchronize")();
    driver_function<cuda::Context*>("cuCtxPopCurrent_v2")(&context);
  }
  driver_function<int>("cuDevicePrimaryCtxRelease")(device);
}

BesideCapture::BesideCapture(const Device& device)
    : mode_(relaxed_capture_mode),
      exchanged_(device.info().backend == Backend::cuda && exchange_capture_mode(mode_)) {}

BesideCapture::~BesideCapture() {
  if (exchanged_) exchange_capture_mode(mode_);
}

}  // namespace ringlet::python
