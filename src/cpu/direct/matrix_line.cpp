#include "cpu/direct/matrix_line.hpp"

namespace ringlet::cpu::direct {

// The matrix is the transform of the identity, in double precision.
MatrixLine::MatrixLine(Scalar precision, const Reduction& reduction)
    : kernels_(best_matrix_kernels(precision, reduction.shuffled_outputs)) {
  const std::int64_t size = reduction.shuffled_outputs;
  const std::int64_t row_bytes = size * bytes_of(Scalar::f64);
  std::vector<double> numbers(size * size);
  for (std::int64_t row = 0; row < size; ++row) numbers[row * size + row] = 1;
  const auto line = make_mapped_line(vector_widths(Scalar::f64), reduction, Form::real, Form::real);
  AlignedBytes room;
  auto* rows = reinterpret_cast<std::byte*>(numbers.data());
  line->run(rows, rows, {size, row_bytes, row_bytes}, {room.reserve(line->room_bytes())});
  matrix_ = tabulated(precision, size * size / 2, [&](std::int64_t pair) {
    return std::complex(numbers[2 * pair], numbers[2 * pair + 1]);
  });
}

}  // namespace ringlet::cpu::direct
