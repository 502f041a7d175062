// A tiny cosine or sine transform as a product with its matrix, which needs no reordering.
#pragma once

#include "cpu/direct/line.hpp"
#include "cpu/simd/matrices.hpp"

namespace ringlet::cpu::direct {

class MatrixLine final : public Line {
 public:
  // `best_matrix_kernels` must have its size.
  MatrixLine(Scalar precision, const Reduction& reduction);

  void run(const std::byte* in, std::byte* out, const Repeats& lines,
           const Workspace& /*space*/) const override {
    kernels_.rows(matrix_.at(0), in, out, lines);
  }
  void run_columns(const std::byte* in, std::byte* out, const Repeats& columns) const {
    kernels_.columns(matrix_.at(0), in, out, columns);
  }
  [[nodiscard]] std::string name() const override { return "a matrix"; }

 private:
  MatrixKernels kernels_;
  Constants matrix_;
};

}  // namespace ringlet::cpu::direct
