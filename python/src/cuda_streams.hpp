// What it takes to share a framework's CUDA streams, beyond launching on them.
#pragma once

#include "ringlet/cuda.hpp"

namespace ringlet::python {

// Whether work on `stream` goes into a graph.
bool is_capturing(cuda::Stream stream);

// Waits for every stream of the GPU's primary context.
void wait_for_streams(int gpu);

// While a graph is being captured, the driver refuses to allocate or wait on any thread that has
// not asked for leave. Planning does both, though on streams of its own.
class BesideCapture {
 public:
  explicit BesideCapture(const Device& device);
  BesideCapture(const BesideCapture&) = delete;
  BesideCapture& operator=(const BesideCapture&) = delete;
  ~BesideCapture();

 private:
  int mode_;
  bool exchanged_;
};

}  // namespace ringlet::python
