#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "bench/gpu_sort/cub.hpp"

namespace ringlet::bench {
namespace {

constexpr int threads = 256;

unsigned groups_for(std::int64_t count) { return static_cast<unsigned>(count / threads + 1); }

__device__ std::int64_t item() { return std::int64_t{blockIdx.x} * threads + threadIdx.x; }

__global__ void fill(SortArrays arrays) {
  const std::int64_t i = item();
  if (arrays.rows > 1 && i <= arrays.rows) arrays.offsets[i] = static_cast<int>(i * arrays.length);
  if (i >= arrays.rows * arrays.length) return;
  std::uint64_t noise = i + 1;
  for (int round = 0; round < 3; ++round) noise = (noise ^ (noise >> 29)) * 0x9e3779b97f4a7c15U;
  const auto bits = static_cast<std::uint32_t>(noise >> 32);
  if (arrays.rows > 1) {
    static_cast<float*>(arrays.keys)[i] = static_cast<int>(bits) * 0x1p-31F;
    static_cast<std::int64_t*>(arrays.values)[i] = i % arrays.length;
    return;
  }
  static_cast<std::uint32_t*>(arrays.keys)[i] = bits >> (32 - arrays.key_bits);
  if (arrays.values != nullptr) static_cast<std::uint32_t*>(arrays.values)[i] = i;
}

__global__ void compare(const int* a, const int* b, std::int64_t count, int* differs) {
  if (item() < count && a[item()] != b[item()]) *differs = 1;
}

}  // namespace

void launch_sort_fill(cudaStream_t stream, const SortArrays& arrays) {
  fill<<<groups_for(arrays.rows * arrays.length), threads, 0, stream>>>(arrays);
}

cudaError_t launch_cub_sort(cudaStream_t stream, const SortArrays& arrays, void* scratch,
                            std::size_t& scratch_bytes) {
  const auto count = static_cast<int>(arrays.rows * arrays.length);
  if (arrays.rows > 1) {
    return cub::DeviceSegmentedSort::StableSortPairs(
        scratch, scratch_bytes, static_cast<const float*>(arrays.keys),
        static_cast<float*>(arrays.sorted_keys), static_cast<const std::int64_t*>(arrays.values),
        static_cast<std::int64_t*>(arrays.sorted_values), count, arrays.rows, arrays.offsets,
        arrays.offsets + 1, stream);
  }
  const auto words = [](void* array) { return static_cast<std::uint32_t*>(array); };
  if (arrays.values == nullptr) {
    return cub::DeviceRadixSort::SortKeys(scratch, scratch_bytes, words(arrays.keys),
                                          words(arrays.sorted_keys), count, 0, 32, stream);
  }
  return cub::DeviceRadixSort::SortPairs(scratch, scratch_bytes, words(arrays.keys),
                                         words(arrays.sorted_keys), words(arrays.values),
                                         words(arrays.sorted_values), count, 0, 32, stream);
}

void launch_equal(cudaStream_t stream, const void* a, const void* b, std::size_t bytes,
                  int* differs) {
  const auto count = static_cast<std::int64_t>(bytes / sizeof(int));
  compare<<<groups_for(count), threads, 0, stream>>>(static_cast<const int*>(a),
                                                     static_cast<const int*>(b), count, differs);
}

}  // namespace ringlet::bench
