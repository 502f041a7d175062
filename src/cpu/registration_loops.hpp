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
  // Vectors may overhang either end of `spectrum` by this many floats, which must be zeros.
  static constexpr int guard_floats = 32;

  // In complex numbers. Rows of a round length get a gap, so that they start on cache lines and
  // their columns spread over the cache. No value from a gap is used.
  static std::int64_t spectrum_pitch(std::int64_t padded) {
    return padded + (padded % 64 == 0 ? 8 : 0);
  }
  static std::int64_t surface_pitch(std::int64_t padded) {
    return padded / 2 + (padded % 64 == 0 ? 8 : 1);
  }

  // A row of `spectrum`, and one of `surface`: padded/2 + 1 bins, later the real values.
  [[nodiscard]] float* spectrum_row(std::int64_t plane, std::int64_t row) const {
    return spectrum + (plane * frame[1].padded + row) * 2 * spectrum_pitch(frame[2].padded);
  }
  [[nodiscard]] float* surface_row(std::int64_t plane, std::int64_t row) const {
    return surface + (plane * frame[1].padded + row) * 2 * surface_pitch(frame[2].padded);
  }

  struct Image {
    Scalar scalar;
    const std::byte* origin;  // Its first pixel.
    math::registration::PerAxis<std::int64_t> strides;
  };

  math::registration::Frame frame;
  std::array<Image, 2> images;  // The reference, then the moved one.
  float* spectrum;              // Of the padded size, interleaved complex.
  float* surface;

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
  TileLoop fill_surface;  // Over the half spectrum. Gives the Strength.
  TileLoop find_peak;     // Over the padded image. Gives the height, then the position.
  TileLoop sum_bins;      // Over the half spectrum. Gives the Strength, then the NewtonSums.
};

// For this processor's instruction set.
RegistrationLoops registration_loops();

}  // namespace ringlet::cpu
