// CUB's sorts, and the kernels that make and compare their data.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace ringlet::bench {

// One row of u32 keys, perhaps with u32 values, or rows of floats with int64 indices.
struct SortArrays {
  std::int64_t rows = 1;
  std::int64_t length = 1;
  int key_bits = 32;  // The higher ones of a u32 key are 0.
  void* keys = nullptr;
  void* sorted_keys = nullptr;
  void* values = nullptr;  // Null if there are none.
  void* sorted_values = nullptr;
  int* offsets = nullptr;  // Of the rows.
};

// Uniform keys. Each value is its key's place in its row.
void launch_sort_fill(cudaStream_t stream, const SortArrays& arrays);
// With no `scratch`, it only says how much it needs.
cudaError_t launch_cub_sort(cudaStream_t stream, const SortArrays& arrays, void* scratch,
                            std::size_t& scratch_bytes);
// Sets `differs` unless the two have the same bytes, which are whole words.
void launch_equal(cudaStream_t stream, const void* a, const void* b, std::size_t bytes,
                  int* differs);

}  // namespace ringlet::bench
