// The data that is timed, as a function of position, so that host and GPU make the same. C++17.
#pragma once

#include <cmath>
#include <cstdint>

#ifdef __CUDACC__
#define RINGLET_EVERYWHERE __host__ __device__ inline
#else
#define RINGLET_EVERYWHERE inline
#endif

namespace ringlet::bench {

struct Recipe {
  enum class Kind : std::uint8_t {
    noise,
    half_spectra,        // Rows that start and end with a zero, as any real signal's spectrum may.
    whole_pixel_images,  // All references, then all moved images.
    sub_pixel_images,
  };

  Kind kind = Kind::noise;
  bool float64 = false;
  std::int64_t row = 0;  // The scalars in a row of a spectrum or of a square image.
  std::int64_t pairs = 0;
};

// From −1 to 1. The mixing is SplitMix64's.
RINGLET_EVERYWHERE double noise(std::uint64_t position) {
  std::uint64_t bits = (position + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return static_cast<double>(static_cast<std::int64_t>(bits ^ (bits >> 31))) * 0x1p-63;
}

// The spectrogram's frames: 25 ms of speech every 10 ms, at 16 kHz. Only whole ones are taken.
constexpr int frame_length = 400;
constexpr int frame_step = 160;

inline double hann_weight(int sample) {
  return 0.5 - 0.5 * std::cos(2 * std::acos(-1.0) * sample / frame_length);
}

// Up to an eighth of the window. Axis 0 is y.
RINGLET_EVERYWHERE double true_shift(const Recipe& recipe, std::int64_t pair, int axis) {
  const double shift = noise(~static_cast<std::uint64_t>(2 * pair + axis)) * recipe.row / 8;
  return recipe.kind == Recipe::Kind::whole_pixel_images ? rint(shift) : shift;
}

// An endless picture for each pair: noise at whole positions, and smooth between them.
RINGLET_EVERYWHERE double texture(std::int64_t pair, double y, double x) {
  const auto ease = [](double part) { return part * part * (3 - 2 * part); };
  const double down = ease(y - floor(y));
  const double right = ease(x - floor(x));
  constexpr std::int64_t pitch = 1 << 16;
  const std::int64_t corner = (pair * pitch + static_cast<std::int64_t>(floor(y))) * pitch +
                              static_cast<std::int64_t>(floor(x));
  const auto along = [&](std::int64_t left) {
    return noise(left) * (1 - right) + noise(left + 1) * right;
  };
  return along(corner) * (1 - down) + along(corner + pitch) * down;
}

RINGLET_EVERYWHERE double input_scalar(const Recipe& recipe, std::int64_t index) {
  if (recipe.kind == Recipe::Kind::noise) return noise(index);
  const std::int64_t column = index % recipe.row;
  if (recipe.kind == Recipe::Kind::half_spectra) {
    return column < 2 || column >= recipe.row - 2 ? 0 : noise(index);
  }
  const std::int64_t image = index / (recipe.row * recipe.row);
  const std::int64_t pair = image % recipe.pairs;
  const double moved = image < recipe.pairs ? 0 : 1;
  const std::int64_t row = index / recipe.row % recipe.row;
  const double y = static_cast<double>(row) - moved * true_shift(recipe, pair, 0);
  const double x = static_cast<double>(column) - moved * true_shift(recipe, pair, 1);
  // Detail as fine as a pixel would alias when it moves by part of one.
  const double cell = recipe.kind == Recipe::Kind::whole_pixel_images ? 1 : 1.7;
  return texture(pair, y / cell, x / cell);
}

}  // namespace ringlet::bench
