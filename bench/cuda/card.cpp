#include "bench/cuda/card.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace ringlet::bench {

void check(cudaError_t result) {
  if (result == cudaSuccess) return;
  cudaGetLastError();  // Clears it, so that the next case is not blamed.
  throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(result));
}

std::byte* Allocation::reserve(std::size_t bytes) {
  if (memory_ && bytes <= bytes_) return data();
  memory_.reset();
  bytes_ = std::max<std::size_t>(bytes, 1);
  void* memory = nullptr;
  const bool on_device = place_ == Place::device;
  check(on_device ? cudaMalloc(&memory, bytes_) : cudaMallocHost(&memory, bytes_));
  memory_.reset(memory, on_device ? cudaFree : cudaFreeHost);
  return data();
}

Card::Card(int ordinal) : ordinal_(ordinal) {
  make_current();
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream));
  stream_.reset(stream, cudaStreamDestroy);
  for (auto& pair : events_) {
    for (Event& slot : pair) {
      cudaEvent_t event = nullptr;
      check(cudaEventCreate(&event));
      slot.reset(event, cudaEventDestroy);
    }
  }
}

void Card::start_copy(void* target, const void* source, std::size_t bytes) const {
  check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream()));
}

void Card::start_clearing(void* target, std::size_t bytes) const {
  check(cudaMemsetAsync(target, 0, bytes, stream()));
}

void Card::wait() const {
  check(cudaGetLastError());
  check(cudaStreamSynchronize(stream()));
}

void Card::copy(void* target, const void* source, std::size_t bytes) const {
  start_copy(target, source, bytes);
  wait();
}

double Card::time(const std::function<void()>& launch, const std::function<void()>& restore) const {
  if (clock_ != Clock::device) {
    if (restore) restore();
    const double seconds =
        time_on_host(clock_, launch, [&] { check(cudaStreamSynchronize(stream())); });
    if (restore) restore();
    launch();
    wait();
    return seconds;
  }
  // Nothing waits until the end, so the host stays ahead and its delays are not counted.
  for (int run = -warm_ups; run < timed_runs; ++run) {
    if (restore) restore();
    if (run >= 0) check(cudaEventRecord(events_[run][0].get(), stream()));
    launch();
    if (run >= 0) check(cudaEventRecord(events_[run][1].get(), stream()));
  }
  wait();
  Samples samples{};
  for (int run = 0; run < timed_runs; ++run) {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, events_[run][0].get(), events_[run][1].get()));
    samples[run] = milliseconds * 1e-3;
  }
  return median(samples);
}

}  // namespace ringlet::bench
