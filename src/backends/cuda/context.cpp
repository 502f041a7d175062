#include "backends/cuda/context.hpp"

#include <utility>

namespace ringlet::backends::cuda {

Context::Context(Ordinal device) : device_(device), primary_(true) {
  check(driver().primary_context_retain(&handle_, device), "open the device");
}

Context::Context(ContextHandle handle) : handle_(handle), primary_(false) {
  const Current current(*this);
  check(driver().context_get_device(&device_), "find the context's device");
}

Context::~Context() {
  if (primary_) driver().primary_context_release(device_);
}

// Asking is cheaper than entering, and a thread that uses CUDA itself is mostly there already.
Current::Current(const Context& context) {
  ContextHandle current = nullptr;
  if (driver().context_get_current(&current) == success && current == context.handle()) return;
  check(driver().context_push(context.handle()), "enter the context");
  pushed_ = true;
}

Current::~Current() {
  ContextHandle popped = nullptr;
  if (pushed_) driver().context_pop(&popped);
}

Stream::Stream(std::shared_ptr<const Context> context) : context_(std::move(context)) {
  const Current current(*context_);
  check(driver().stream_create(&handle_, 0), "create a stream");
}

Stream::~Stream() {
  drain();
  context_->clean_up([&] { driver().stream_destroy(handle_); });
}

void Stream::wait() const {
  const Current current(*context_);
  check(driver().stream_synchronize(handle_), "finish the job");
}

void Stream::drain() const {
  context_->clean_up([&] { driver().stream_synchronize(handle_); });
}

}  // namespace ringlet::backends::cuda
