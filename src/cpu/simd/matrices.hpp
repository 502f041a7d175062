// Products with a small square matrix of reals, which may be in place. Its row j holds the results
// for an input that is 1 at j, and 0 elsewhere.
#pragma once

#include "cpu/simd/interleaved.hpp"

namespace ringlet::cpu {

// In bytes. Beyond it, butterflies are faster.
constexpr std::size_t longest_matrix_row = 64;

struct MatrixKernels {
  using Product = void (*)(const std::byte* matrix, const std::byte* in, std::byte* out,
                           const Repeats& lines);

  Product rows = nullptr;
  Product columns = nullptr;  // They are neighbours, and the strides lead from entry to entry.
};

// Null unless the size is a small power of two, whose rows fill vectors.
MatrixKernels best_matrix_kernels(Scalar precision, std::int64_t size);

}  // namespace ringlet::cpu
