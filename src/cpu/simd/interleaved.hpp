// The kernels of direct transforms. Their vectors hold complex numbers as memory does, each real
// part before its imaginary one, so they work on the caller's arrays with no tile to load first.
//
// Where a run of numbers is no multiple of a vector, its last vector overlaps the one before. So
// every run must be at least one vector long.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/problem.hpp"

namespace ringlet::cpu {

constexpr int largest_looped_radix = 61;

// Where one butterfly starts, in real numbers.
struct Site {
  std::int32_t in = 0;
  std::int32_t out = 0;
  std::int32_t twiddles = 0;
};

// The rows that the next job will read and write. Butterflies fetch them a little at a time, so
// that memory is busy while they compute.
struct Lookahead {
  const std::byte* in = nullptr;
  const std::byte* out = nullptr;
  std::int64_t in_step = 0;
  std::int64_t out_step = 0;
  std::int64_t rows = 0;
  std::int64_t row_bytes = 0;
  bool nearest = false;      // They are so few that they go into the nearest cache.
  std::int64_t fetched = 0;  // Of the first row.
  std::int64_t pace = 0;     // Cache lines of each side for each butterfly.
};

// Equal jobs, so many bytes apart.
struct Repeats {
  std::int64_t count = 1;
  std::int64_t in_stride = 0;
  std::int64_t out_stride = 0;
  Lookahead* ahead = nullptr;
};

constexpr std::uint8_t input_side = 1;
constexpr std::uint8_t output_side = 2;

// Forward butterflies of one radix, each on one vector of neighbouring transforms. Input 0 lies at
// the site, and input j at `in_wrap + j · in_step` bytes from it: reversed, they go backward.
struct Butterflies {
  const Site* sites = nullptr;
  const Site* sites_end = nullptr;
  std::int64_t in_wrap = 0;
  std::int64_t in_step = 0;
  std::int64_t out_step = 0;
  const std::byte* twiddles = nullptr;
  double scale = 1;  // For bin 0, where the others have twiddles.
  // For a looped radix: root j·k for each k, then each j, both from 1 to radix/2.
  int radix = 0;
  // Sides whose rows would not stay in the cache for long. They are fetched just before their use.
  std::uint8_t late_sides = 0;
  const std::byte* roots = nullptr;
};

using Sweep = void (*)(const Butterflies& butterflies, const std::byte* in, std::byte* out,
                       const Repeats& repeats);

// Whole transforms of contiguous lines, with one line in each place of a vector. It may be in
// place.
using Across = void (*)(const std::byte* in, std::byte* out, const Repeats& lines, bool backward,
                        double scale);

struct Sweeps {
  Sweep leaf = nullptr;  // No twiddles.
  // Bins 1 and up each have a twiddle c + i·s for all lanes, stored as c, c, −s, s.
  Sweep stage = nullptr;
  // Bins 1 and up each have a vector of twiddles. The bins of each lane are then stored together,
  // as a row of whole vectors, and `out_step` is not used.
  Sweep opening = nullptr;
  int operations = 0;  // In a leaf's butterfly.
  Across across = nullptr;
};

// out[i] = in[i] · factors[i], which may be in place.
struct Products {
  const std::byte* in = nullptr;
  const std::byte* factors = nullptr;
  std::byte* out = nullptr;
  std::int64_t count = 0;
  bool conjugate_input = false;
  bool conjugate_result = false;
};

// out[c][r] = in[r][c] · factors[c][r] · row_factors[r]. `in` and `factors` are dense.
struct Twist {
  const std::byte* in = nullptr;
  std::byte* out = nullptr;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  const std::byte* factors = nullptr;
  const std::byte* row_factors = nullptr;
};

// With a = low[k] and b = conj(high[−k]), these become weight·(a + b) ± twiddle·(a − b), the second
// conjugated. It may be in place, and the last of each side may be one number.
struct Mirror {
  const std::byte* low = nullptr;
  const std::byte* high = nullptr;
  std::byte* low_out = nullptr;
  std::byte* high_out = nullptr;  // May be null.
  std::int64_t count = 0;
  const std::byte* twiddles = nullptr;
  const std::byte* common_twiddle = nullptr;  // One more factor of all, or null.
  double weight = 1;
};

struct Runs {
  void (*multiply)(const Products& products) = nullptr;
  void (*twist)(const Twist& twist) = nullptr;
  void (*mirror)(const Mirror& mirror) = nullptr;
};

// For one width of vector.
struct VectorKernels : Runs {
  Scalar precision = Scalar::f32;
  int width = 1;  // In complex numbers.
  int registers = 0;
  std::array<Sweeps, largest_looped_radix + 1> sweeps;  // By radix. Some are missing.

  [[nodiscard]] std::int64_t entry_bytes() const { return std::int64_t{2} * bytes_of(precision); }
  [[nodiscard]] std::int64_t vector_bytes() const { return width * entry_bytes(); }
};

// The best instruction set's, and then ever narrower ones. None without SIMD.
using VectorWidths = std::vector<const VectorKernels*>;
VectorWidths vector_widths(Scalar precision);

}  // namespace ringlet::cpu
