// The interpreter's lock, and `fork`.
#pragma once

#include <nanobind/nanobind.h>

#include <memory>

namespace ringlet::python {

// The scope of a call into the library. It releases the GIL, and holds back any fork, so that no
// child inherits a lock that one of the library's threads holds.
class Computing {
 public:
  Computing();
  Computing(const Computing&) = delete;
  Computing& operator=(const Computing&) = delete;
  ~Computing();

 private:
  PyThreadState* thread_;
};

// For os.register_at_fork.
void before_fork();
void after_fork_in_parent();
void after_fork_in_child();

// A GPU's driver does not survive a fork: calling it in the child may hang or crash.
void note_gpu_use();
bool gpus_are_lost();
void require_gpus();

// Owns `object`, but leaves it alone if it is on a GPU that a fork has lost.
template <class T>
std::shared_ptr<T> fork_safe(std::unique_ptr<T> object, bool on_gpu) {
  return {object.release(), [on_gpu](T* owned) {
            if (!on_gpu || !gpus_are_lost()) delete owned;
          }};
}

}  // namespace ringlet::python
