// The choice of radices for direct transforms, by a rough count of vector operations.
#pragma once

#include <limits>
#include <vector>

#include "cpu/simd/interleaved.hpp"

namespace ringlet::cpu::direct {

struct Radices {
  const VectorKernels* kernels = nullptr;
  std::vector<int> list;  // From the first sweep to the leaf.
  double cost = std::numeric_limits<double>::infinity();
};

// Neighbouring transforms, as the columns of a matrix. Steps count bytes from row to row.
struct ColumnShape {
  std::int64_t length = 1;
  std::int64_t columns = 1;
  std::int64_t in_step = 0;
  std::int64_t out_step = 0;
  bool in_place = false;
  std::uint8_t distant_sides = 0;  // Those that are unlikely to be in the second cache.
};

// A larger array is not in the second cache, so it pays to fetch its parts ahead.
constexpr std::int64_t most_cached_bytes = std::int64_t{1} << 20;

// Whether rows so many bytes apart fall into a few sets of each cache, and push each other out.
constexpr bool is_crowding(std::int64_t step) { return step % 1024 == 0; }

// The widest that is no longer than a run of `count` numbers. The narrowest holds one.
const VectorKernels& kernels_for(const VectorWidths& widths, std::int64_t count);
// Of so many operations on each of `count` numbers.
double run_cost(const VectorKernels& kernels, std::int64_t count, double operations);

// For the divisors of one length, on one width of vector.
class RadixChooser {
 public:
  RadixChooser(const VectorKernels& kernels, std::int64_t length);

  [[nodiscard]] Radices for_columns(const ColumnShape& shape) const;
  // Of a contiguous line. The first is that of the opening.
  [[nodiscard]] Radices for_line(std::int64_t length) const;

 private:
  // The best stages within a tile for one divisor. Costs are for each vector.
  struct Stages {
    std::int64_t length = 1;
    double cost = 0;
    int radix = 1;
  };

  [[nodiscard]] double sweep_cost(int radix, bool twiddled, std::int64_t memory_step = 0) const;
  [[nodiscard]] const Stages& stages(std::int64_t length) const;
  // Completes `first`, if that is cheaper than `best`. `whole` is the length with it.
  void complete(int first, double first_cost, const ColumnShape& rest, std::int64_t whole,
                double vectors, Radices& best) const;

  const VectorKernels& kernels_;
  std::vector<int> radices_;    // Those that divide the length.
  std::vector<Stages> stages_;  // Ascending.
};

}  // namespace ringlet::cpu::direct
