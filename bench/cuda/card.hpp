// The CUDA runtime's memory, stream and events, as the benchmark uses them.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>
#include <functional>
#include <memory>

#include "bench/timing.hpp"

namespace ringlet::bench {

void check(cudaError_t result);

// Memory that grows as needed, and loses its contents when it does.
class Allocation {
 public:
  enum class Place : std::uint8_t { device, pinned_host };

  Allocation() = default;
  explicit Allocation(Place place) : place_(place) {}

  std::byte* reserve(std::size_t bytes);
  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(memory_.get()); }

 private:
  Place place_ = Place::device;
  std::shared_ptr<void> memory_;
  std::size_t bytes_ = 0;
};

class Card {
 public:
  explicit Card(int ordinal);

  // For a thread other than the one that made it.
  void make_current() const { check(cudaSetDevice(ordinal_)); }
  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }

  void start_copy(void* target, const void* source, std::size_t bytes) const;
  void start_clearing(void* target, std::size_t bytes) const;
  // Also reports a launch that failed.
  void wait() const;
  void copy(void* target, const void* source, std::size_t bytes) const;

  void use_clock(Clock clock) { clock_ = clock; }
  // The median seconds of `launch`. `restore` comes before each, untimed. The host's clock would
  // count that, so there it comes only before the first launch and before a last, untimed one.
  double time(const std::function<void()>& launch, const std::function<void()>& restore = {}) const;

 private:
  using Event = std::shared_ptr<CUevent_st>;

  int ordinal_;
  Clock clock_ = Clock::device;
  std::shared_ptr<CUstream_st> stream_;
  std::array<std::array<Event, 2>, timed_runs> events_;
};

}  // namespace ringlet::bench
