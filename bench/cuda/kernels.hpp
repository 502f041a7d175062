// The benchmark's own kernels. Each call launches on `stream` and does not wait. C++17.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "bench/inputs.hpp"

namespace ringlet::bench {

void launch_fill(cudaStream_t stream, void* target, std::int64_t scalars, const Recipe& recipe);

struct Comparison {
  const void* found;
  const void* expected;
  double scale;  // Of `expected`.
  bool float64;
  std::int64_t scalars;
  // Only the first `length` of every `pitch` scalars count.
  std::int64_t length;
  std::int64_t pitch;
};

// Adds the sum of the squared differences to sums[0], and of the squared expected values to
// sums[1].
void launch_compare(cudaStream_t stream, const Comparison& comparison, double* sums);

// Multiplies each of `count` spectra by `response`. `spectra` has room for an even number of bins.
void launch_multiply(cudaStream_t stream, void* spectra, std::int64_t count, const void* response,
                     std::int64_t bins);

struct Framer {
  const void* signals;
  const void* window;
  std::int64_t count;
  std::int64_t samples;  // In each signal. A multiple of 4.
  std::int64_t frames;   // Of each signal.
};

void launch_cut_frames(cudaStream_t stream, const Framer& framer, void* frames);
void launch_power(cudaStream_t stream, const void* spectra, void* powers, std::int64_t bins);

// moved ← moved · conj(reference), at unit size. `bins` is even.
void launch_cross_power(cudaStream_t stream, const void* reference, void* moved, std::int64_t bins);

// Raises each image's entry in `peaks`, which starts at zero, to the bits of its highest value
// followed by that value's 32-bit position. `pixels` is a power of two, and at least 128.
void launch_find_peaks(cudaStream_t stream, const void* images, std::int64_t count,
                       std::int64_t pixels, unsigned long long* peaks);

}  // namespace ringlet::bench
