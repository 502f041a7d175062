// All that is compiled once for each instruction set and precision.
//
// A tile is an aligned array of vectors, with one line in each lane. A real row is one vector, and
// a complex row is two: the real parts, then the imaginary ones. Lanes never meet in arithmetic.
// Constants are (real, imaginary) pairs of the working precision. Rows are complex unless stated.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/problem.hpp"
#include "cpu/simd/interleaved.hpp"

namespace ringlet::cpu {

constexpr int most_lanes = 16;
constexpr int largest_codelet = 16;
constexpr int largest_summed_prime = 31;

struct Codelet {
  // One decimation-in-frequency stage, in place, on `blocks` runs of radix · span rows. Takes
  // radix − 1 twiddles for each of the `span` butterflies of a run.
  void (*stage)(std::byte* rows, std::int64_t span, std::int64_t blocks,
                const std::byte* twiddles) = nullptr;
  // Transforms `blocks` runs of radix rows. Bin k of run b goes to row places[b] + k · stride.
  void (*leaf)(const std::byte* in, std::byte* out, const std::int64_t* places, std::int64_t blocks,
               std::int64_t stride) = nullptr;
};

// out[r · out_stride] = in[r] · scalars[r] · vectors[r], where either factor may be absent.
struct Product {
  const std::byte* in = nullptr;
  std::byte* out = nullptr;
  std::int64_t rows = 0;
  const std::byte* scalars = nullptr;
  const std::byte* vectors = nullptr;
  bool conjugate = false;  // The result.
  std::int64_t out_stride = 1;
};

struct Arithmetic {
  std::array<Codelet, largest_codelet + 1> codelets;  // By radix. Some are missing.
  // One butterfly of an odd prime radix. `roots` holds root j·k for each k, then each j, both from
  // 1 to radix/2. `twiddles` are for bins 1 and up, and may be null. Bins lie `stride` rows apart.
  // So do the inputs in place; otherwise they are adjacent.
  void (*prime)(const std::byte* in, std::byte* out, std::int64_t stride, int radix,
                const std::byte* roots, const std::byte* twiddles) = nullptr;
  void (*multiply)(const Product& product) = nullptr;
  // From the DFT of 2·half reals taken as `half` complex numbers to their bins 0 to `half`, and
  // from such bins to the numbers whose DFT is their DFT. Both work in place.
  void (*untangle)(std::byte* rows, std::int64_t half, const std::byte* twiddles) = nullptr;
  void (*tangle)(std::byte* rows, std::int64_t half, const std::byte* twiddles) = nullptr;
  // Adds one row to another.
  void (*add)(const std::byte* term, std::byte* sum) = nullptr;
};

// Some rows and lanes of a tile, and their places in memory. Steps count bytes.
struct Rectangle {
  std::byte* memory = nullptr;  // Of the first row and the first lane.
  std::int64_t lane_step = 0;
  std::int64_t row_step = 0;
  std::byte* tile = nullptr;  // Of the first row and lane 0.
  std::int64_t tile_step = 0;
  std::int64_t rows = 0;
  int first_lane = 0;
  int lanes = 0;
  bool pairs =
      false;  // Interleaved numbers and complex rows, rather than reals and single vectors.
  std::array<double, 2> factors{1, 1};  // For each part of a pair.
};

// Both decline, by returning false, a rectangle that vectors cannot move.
struct Moves {
  const char* instruction_set = nullptr;
  int lanes = 0;
  bool (*gather)(const Rectangle& rectangle) = nullptr;
  bool (*scatter)(const Rectangle& rectangle) = nullptr;
};

// Vectors `step` bytes apart. A constant is one vector, with a step of 0.
struct Column {
  std::byte* first = nullptr;
  std::int64_t step = 0;
};

// first + row · per_row + lane · per_lane
struct Ramp {
  std::int64_t first = 0;
  std::int64_t per_row = 0;
  std::int64_t per_lane = 0;
};

// The result may be one of the operands. Those that it does not use must still be readable.
using Operation = void (*)(Column result, const std::array<Column, 3>& operands, std::int64_t rows);

struct Pointwise {
  std::array<Operation, static_cast<int>(Expression::Op::select) + 1> operations{};  // By Op.
  void (*count)(Column result, const Ramp& ramp, std::int64_t rows) = nullptr;

  void accumulate(Column terms, Column sums, std::int64_t rows) const {
    operations[static_cast<int>(Expression::Op::add)](sums, {sums, terms, terms}, rows);
  }
};

Pointwise best_pointwise(Scalar precision);
Arithmetic best_arithmetic(Scalar precision);
Moves best_moves(Scalar precision);

struct Kernels : Arithmetic, Moves, Pointwise {
  explicit Kernels(Scalar working_precision)
      : Arithmetic(best_arithmetic(working_precision)),
        Moves(best_moves(working_precision)),
        Pointwise(best_pointwise(working_precision)),
        precision(working_precision),
        vector_bytes(std::int64_t{lanes} * bytes_of(working_precision)),
        row_bytes(2 * vector_bytes),
        widths(vector_widths(working_precision)) {}

  Scalar precision;
  std::int64_t vector_bytes;
  std::int64_t row_bytes;
  VectorWidths widths;  // For direct transforms.
};

}  // namespace ringlet::cpu
