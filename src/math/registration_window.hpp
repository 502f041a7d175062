// Registration before the transform: windows and the scaling of pixels.
#pragma once

#include <array>
#include <cstdint>

#include "math/registration_frame.hpp"
#include "math/scalar.hpp"

namespace ringlet::math::registration {

enum class Image : std::uint8_t { reference, moved };

// Round 0 searches for the peak, and the later ones refine it.
template <class V>
V by_round(V round, float searching, float refining) {
  return select(round < 0.5F, like(round, searching), like(round, refining));
}

// A window over the part of the image that the other one shares at `shift`: flat in the middle,
// with smoothstep flanks. It is 0 outside that part, and so in the padding.
template <class V>
V window_weight(const Extent& extent, V round, Image image, V position, V shift) {
  const auto length = static_cast<float>(extent.length);
  const V half_width = (length - abs(shift)) * 0.5F;
  const V middle = shift * (image == Image::moved ? 0.5F : -0.5F) + (length - 1) * 0.5F;
  const V steepness = by_round(round, 1 / 0.8F, 1 / 0.25F) / half_width;
  const V depth = (half_width - abs(position - middle)) * steepness;
  const V rise = min(max(depth, like(depth, 0)), like(depth, 1));
  return rise * rise * (3.0F - 2.0F * rise);
}

// Σw, Σw·(pixel − pivot) and Σw·|pixel − pivot|. No squares, since they would overflow. With the
// pivot a constant image gives exactly 0, and a large offset costs no precision.
template <class V>
using PixelSums = std::array<V, 3>;

template <class V>
void add_pixel(PixelSums<V>& sums, V pixel, V pivot, V weight) {
  const V difference = pixel - pivot;
  sums = {sums[0] + weight, fma(weight, difference, sums[1]),
          fma(weight, abs(difference), sums[2])};
}

template <class V>
struct Normalization {
  V mean;   // Measured from the pivot.
  V scale;  // Gives the spectrum's bins a size of about 1.
};

inline constexpr float largest_pixel_sum = 1e37F;

// For the reference and the moved image. If either is constant or not finite both scales are 0:
// otherwise the other's rounding errors would pass for its spectrum.
template <class V>
std::array<Normalization<V>, 2> normalize(const PixelSums<V>& reference,
                                          const PixelSums<V>& moved) {
  const V zero = like(reference[0], 0);
  const V least =
      select(reference[2] + moved[2] < largest_pixel_sum, min(reference[2], moved[2]), zero);
  const auto usable = least > 1e-32F;
  const auto of = [&](const PixelSums<V>& sums) {
    return Normalization<V>{select(usable, sums[1] / sums[0], zero),
                            select(usable, sqrt(sums[0]) / sums[2], zero)};
  };
  return {of(reference), of(moved)};
}

// Finite whatever the pixel, so nothing after this meets a NaN.
template <class V>
V windowed(V pixel, V pivot, V weight, const Normalization<V>& normalization) {
  const V centred = ((pixel - pivot) - normalization.mean) * weight;
  return select(normalization.scale > 0.0F, centred * normalization.scale, like(pixel, 0));
}

}  // namespace ringlet::math::registration
