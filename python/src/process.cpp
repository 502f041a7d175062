#include "process.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <shared_mutex>

#include "ringlet/error.hpp"

namespace ringlet::python {
namespace {

struct Gate {
  std::mutex turnstile;  // Stops newcomers, who could otherwise keep a fork waiting for ever.
  std::shared_mutex inside;
};

// Never destroyed, since daemon threads may outlive the statics.
Gate* gate = new Gate;
// A step is Python code that runs inside a call, and may call the library in turn.
thread_local int depth = 0;
std::atomic<bool> gpus_used = false;
std::atomic<bool> gpus_lost = false;

// NVIDIA's Vulkan driver has one that crashes in a child. This comes after Python's own shutdown.
void skip_inherited_exit_handlers() {
#ifdef __GLIBC__
  on_exit(
      [](int status, void*) {
        std::fflush(nullptr);
        std::_Exit(status);
      },
      nullptr);
#endif
}

}  // namespace

Computing::Computing() : thread_(PyEval_SaveThread()) {
  if (depth++ > 0) return;
  const std::lock_guard turn(gate->turnstile);
  gate->inside.lock_shared();
}

Computing::~Computing() {
  if (--depth == 0) gate->inside.unlock_shared();
  try {
    PyEval_RestoreThread(thread_);
  } catch (...) {
    // Python is shutting down, and ends a daemon thread by unwinding it, which here would abort.
    while (true) pause();
  }
}

void before_fork() {
  const nanobind::gil_scoped_release released;
  if (depth > 0) gate->inside.unlock_shared();
  gate->turnstile.lock();
  gate->inside.lock();
}

void after_fork_in_parent() {
  gate->inside.unlock();
  if (depth > 0) gate->inside.lock_shared();
  gate->turnstile.unlock();
}

void after_fork_in_child() {
  gate = new Gate;
  if (depth > 0) gate->inside.lock_shared();
  gpus_lost = gpus_used.load();
  if (gpus_lost) skip_inherited_exit_handlers();
}

void note_gpu_use() { gpus_used = true; }

bool gpus_are_lost() { return gpus_lost; }

void require_gpus() {
  if (!gpus_lost) return;
  throw Error(ErrorCode::device_unavailable,
              "this process was forked from one that had opened a GPU, and a GPU's driver does not "
              "survive that. Use device='cpu' here, or start it with the 'spawn' method");
}

}  // namespace ringlet::python
