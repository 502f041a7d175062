// The loops of registration over pixels and bins, one tile at a time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/registration_problem.hpp"
#include "math/registration.hpp"

namespace ringlet::cpu {

// Part of one plane. Tiles are the same for any number of threads, and small enough to be summed in
// float.
struct PairTile {
  static constexpr int max_rows = 64;
  static constexpr int max_columns = 256;

  std::int64_t plane = 0;
  std::int64_t row = 0;
  std::int64_t column = 0;
  int rows = 0;
  int columns = 0;
};

// One pair, part of the way through a round.
struct PairState {
  // Vectors may overhang either end of `spectrum` by this many floats, which must be zeros, and
  // the end of `whitened`.
  static constexpr int guard_floats = 32;

  // In complex numbers. Rows of a round length get a gap, so that they start on cache lines and
  // their columns spread over the cache. No value from a gap is used.
  static std::int64_t spectrum_pitch(std::int64_t padded) {
    return padded + (padded % 64 == 0 ? 8 : 0);
  }
  static std::int64_t half_pitch(std::int64_t padded) {
    return padded / 2 + (padded % 64 == 0 ? 8 : 1);
  }

  [[nodiscard]] float* spectrum_row(std::int64_t plane, std::int64_t row) const {
    return spectrum + (plane * frame[1].padded + row) * 2 * spectrum_pitch(frame[2].padded);
  }
  // Of padded/2 + 1 bins.
  [[nodiscard]] float* whitened_row(std::int64_t plane, std::int64_t row) const {
    return whitened + half_row_start(plane, row);
  }
  // The inverse transform of `whitened`, which takes the spectrum's place.
  [[nodiscard]] float* surface_row(std::int64_t plane, std::int64_t row) const {
    return spectrum + half_row_start(plane, row);
  }
  [[nodiscard]] std::int64_t half_row_start(std::int64_t plane, std::int64_t row) const {
    return (plane * frame[1].padded + row) * 2 * half_pitch(frame[2].padded);
  }

  struct Image {
    Scalar scalar;
    const std::byte* origin;  // Its first pixel.
    math::registration::PerAxis<std::int64_t> strides;
  };

  math::registration::Frame frame;
  std::array<Image, 2> images;  // The reference, then the moved one.
  float* spectrum;              // Of the padded size, interleaved complex.
  float* whitened;              // The cross-power of the first round.

  float round = 0;
  math::registration::Shift<float> windowed_at{};
  math::registration::Shift<float> start{};  // Where the Newton sums are taken.
  std::array<math::registration::Normalization<float>, 2> normalization{};
};

using TileResult = std::array<float, 2 + math::registration::newton_sum_count(0)>;
using TileLoop = TileResult (*)(const PairState&, const PairTile&);

struct RegistrationLoops {
  TileLoop sum_pixels;    // Over the image. Gives the PixelSums of both.
  TileLoop window;        // Over the padded image. Fills `spectrum`.
  TileLoop whiten;        // Over the half spectrum. Fills `whitened`, and gives the Strength.
  TileLoop find_peak;     // Over the padded image. Gives the height, then the position.
  TileLoop sum_whitened;  // Over the half spectrum. Gives the NewtonSums of the first round.
  TileLoop sum_bins;      // Likewise of a later round, and then its Strength.
};

// For this processor's instruction set.
RegistrationLoops registration_loops(const math::registration::Frame& frame);

}  // namespace ringlet::cpu
