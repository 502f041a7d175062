// One sort's data on an NVIDIA card, and the time that CUB and Ringlet take over it.
#pragma once

#include <array>

#include "bench/cuda/card.hpp"
#include "bench/gpu_sort/cub.hpp"
#include "bench/vulkan_clock.hpp"
#include "ringlet/sort.hpp"

namespace ringlet::bench {

class SortContest {
 public:
  // Several rows are of floats, and give their indices. One is of u32 keys, with u32 values if
  // `pairs`. It times CUB at once, and Ringlet must then give the same bytes.
  SortContest(const Card& card, std::int64_t rows, std::int64_t length, bool pairs, int key_bits);

  [[nodiscard]] double cub_seconds() const { return cub_seconds_; }
  // Of a copy that moves as many bytes as Ringlet's arguments have.
  double copy_seconds();
  // These throw at a wrong result.
  double cuda_seconds(const Device& device);
  double vulkan_seconds(const VulkanClock& clock, const Device& device);

 private:
  // The card's array that an argument is read from, or must come to equal.
  [[nodiscard]] void* array_of(const Argument& argument) const;
  void require_right(const Argument& argument, const void* found);

  const Card& card_;
  SortSpec spec_;
  SortArrays arrays_;
  std::array<Allocation, 5> memory_;
  std::array<Allocation, 2> results_;
  Allocation scratch_;
  Allocation flag_;
  double cub_seconds_ = 0;
};

}  // namespace ringlet::bench
