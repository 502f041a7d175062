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

Current::Current(const Context& context) {
  check(driver().context_push(context.handle()), "enter the context");
}

Current::~Current() {
  ContextHandle popped = nullptr;
  driver().context_pop(&popped);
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
