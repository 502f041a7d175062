// The loops of registration over pixels and bins, one tile at a time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/registration_problem.hpp"
#include "math/registration.hpp"

namespace ringlet::cpu {

// Tiles are the same for any number of threads, and small enough to be summed in float.
struct PairTile {
  static constexpr int max_rows = 64;
  static constexpr int max_columns = 256;

  std::int64_t row = 0;
  std::int64_t column = 0;
  int rows = 0;
  int columns = 0;
};

// One pair, part of the way through a round.
struct PairState {
  // Vectors may overhang either end of `spectrum` by this many floats, which must be zeros.
  static constexpr int guard_floats = 32;

  // The floats in a row of `surface`: padded/2 + 1 bins, later the real values.
  [[nodiscard]] std::int64_t surface_pitch() const { return frame.x.padded + 2; }

  math::registration::Frame frame;
  std::array<ImageStack, 2> images;        // The reference, then the moved one.
  std::array<const std::byte*, 2> origin;  // Of each, its pixel (0, 0).
  float* spectrum;                         // Padded rows × padded columns, interleaved complex.
  float* surface;

  float round = 0;
  math::registration::Shift<float> windowed_at{};
  math::registration::Shift<float> start{};  // Where the Newton sums are taken.
  std::array<math::registration::Normalization<float>, 2> normalization{};
};

using TileResult = std::array<float, 9>;
using TileLoop = TileResult (*)(const PairState&, const PairTile&);

struct RegistrationLoops {
  TileLoop sum_pixels;    // Over the image. Gives the PixelSums of both.
  TileLoop window;        // Over the padded image. Fills `spectrum`.
  TileLoop fill_surface;  // Over the half spectrum. Gives the Strength.
  TileLoop find_peak;     // Over the padded image. Gives the height, the row and the column.
  TileLoop sum_bins;      // Over the half spectrum. Gives the Strength, then the NewtonSums.
};

// For this processor's instruction set.
RegistrationLoops registration_loops();

}  // namespace ringlet::cpu
