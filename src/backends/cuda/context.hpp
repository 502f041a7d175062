#pragma once

#include <memory>

#include "backends/cuda/driver.hpp"

namespace ringlet::backends::cuda {

class Context {
 public:
  // The device's primary context, which the runtime API uses too.
  explicit Context(Ordinal device);
  // The caller's.
  explicit Context(ContextHandle handle);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  [[nodiscard]] ContextHandle handle() const { return handle_; }
  [[nodiscard]] Ordinal device() const { return device_; }

  // For destructors: runs `release` in this context, unless the driver has already shut down.
  template <class Release>
  void clean_up(const Release& release) const {
    if (driver().context_push(handle_) != success) return;
    release();
    ContextHandle popped = nullptr;
    driver().context_pop(&popped);
  }

 private:
  ContextHandle handle_ = nullptr;
  Ordinal device_ = 0;
  bool primary_;
};

// Makes a context current for a scope, and then gives the thread back the one it had.
class Current {
 public:
  explicit Current(const Context& context);
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current();

 private:
  bool pushed_ = false;
};

// It follows earlier work on the legacy default stream, as a caller who uses only that expects.
class Stream {
 public:
  explicit Stream(std::shared_ptr<const Context> context);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  // Waits for its work.
  ~Stream();

  [[nodiscard]] const Context& context() const { return *context_; }
  [[nodiscard]] StreamHandle handle() const { return handle_; }
  void wait() const;
  // As `wait`, but ignores errors.
  void drain() const;

 private:
  std::shared_ptr<const Context> context_;
  StreamHandle handle_ = nullptr;
};

}  // namespace ringlet::backends::cuda
