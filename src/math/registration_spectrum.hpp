// Registration in the spectrum: the whitened cross-power and the sums over it.
#pragma once

#include <array>
#include <numbers>

#include "math/complex.hpp"
#include "math/registration_window.hpp"
#include "math/trigonometry.hpp"

namespace ringlet::math::registration {

// What the bins at one position along an axis have in common.
template <class V>
struct Line {
  V frequency;  // In cycles a pixel, with its sign.
  V band;       // A Gaussian, against the noise and aliasing of high frequencies.
  V share;      // Position 0 of the last axis holds its own mirror image, so it counts half.
};

// An index from padded/2 up stands for a negative frequency.
template <class V>
V signed_index(const Extent& extent, V index) {
  const auto padded = static_cast<float>(extent.padded);
  return select(index < padded * 0.5F, index, index - padded);
}

template <class V>
Line<V> line_at(const Frame& frame, int axis, V round, V index) {
  const Extent& extent = frame[axis];
  constexpr auto falloff = [](float sigma) {
    return -std::numbers::log2e_v<float> / (2 * sigma * sigma);
  };
  const auto padded = static_cast<float>(extent.padded);
  const V cycles = signed_index(extent, index);
  const V frequency = cycles * (1 / padded);
  const V gaussian = exp2(frequency * frequency * by_round(round, falloff(0.25F), falloff(0.14F)));
  // The Nyquist frequency has no sign, so it says nothing about a fraction of a pixel.
  const V band = select(cycles > padded * -0.5F, gaussian, like(index, 0));
  const V whole = like(index, 1);
  return {frequency, band,
          axis == last_axis ? select(index < 0.5F, like(index, 0.5F), whole) : whole};
}

template <class V>
struct Bin {
  Complex<V> value;  // The cross-power c, times band / |c|^¾.
  V magnitude;       // Of `value`.
  // |c|^½ when refining, else 1. Whitening finds the peak and tells it from chance, but the strong
  // bins place it best.
  V emphasis;
};

// From bins k and −k of the transform of reference + i·moved.
template <class V>
Complex<V> cross_power(const Complex<V>& bin, const Complex<V>& mirrored) {
  const Complex<V> twice_reference = bin + conj(mirrored);
  const Complex<V> twice_moved = times_i(conj(mirrored) - bin);
  return conj(twice_reference) * twice_moved;
}

template <class V>
Bin<V> whiten(V round, const Complex<V>& cross, V band) {
  // Bins weaker than this are not raised further: they hold rounding errors and the window's
  // leakage. The images' scale makes it the same for every size.
  constexpr float weakest = 4e-3F;
  const V power = norm(cross);
  const V root = rsqrt(rsqrt(power + weakest * weakest));
  const V inverse_quarter = rsqrt(root);
  const V gain = inverse_quarter * inverse_quarter * inverse_quarter * band;
  return {cross * gain, power * rsqrt(power + 1e-30F) * gain,
          select(round < 0.5F, like(root, 1), root)};
}

template <class V>
Bin<V> whiten(V round, const Complex<V>& bin, const Complex<V>& mirrored, V band) {
  return whiten(round, cross_power(bin, mirrored), band);
}

// Σ magnitude, which a perfect match would reach, and Σ magnitude².
template <class V>
using Strength = std::array<V, 2>;

template <class V>
void add_strength(Strength<V>& sums, const Bin<V>& bin, V share) {
  const V counted = bin.magnitude * share;
  sums = {sums[0] + counted, fma(counted, bin.magnitude, sums[1])};
}

// A line's factor in the correlation at `shift`, its share included.
template <class V>
Complex<V> phase_ramp(const Line<V>& line, V shift) {
  return phasor(line.frequency * shift) * line.share;
}

// The correlation at one shift; then, with the emphasis, the same and its first and second
// derivatives, each short of its sign and its powers of 2π. Later axes come first, so that a frame
// uses only the first `newton_sum_count`.
constexpr int newton_sum_count(int first_axis) {
  const int axes = axis_count - first_axis;
  return 2 + axes * (axes + 3) / 2;
}
constexpr int slope_place(int axis) { return newton_sum_count(axis + 1); }
constexpr int bend_place(int axis, int same_or_later) {
  return slope_place(axis) + 1 + same_or_later - axis;
}

template <class V>
using NewtonSums = std::array<V, newton_sum_count(0)>;

// `ramp` is the product of every axis's.
template <class V>
void add_newton_terms(NewtonSums<V>& sums, int first_axis, const Bin<V>& bin,
                      const Complex<V>& ramp, const PerAxis<V>& frequency) {
  const Complex<V> turned = bin.value * ramp;
  const Complex<V> term = turned * bin.emphasis;
  sums[0] = sums[0] + turned.real;
  sums[1] = sums[1] + term.real;
  // Unrolled, the sums stay in a processor's registers.
#pragma GCC unroll 3
  for (int axis = first_axis; axis < axis_count; ++axis) {
    V& slope = sums[slope_place(axis)];
    slope = fma(term.imag, frequency[axis], slope);
    const V along = term.real * frequency[axis];
#pragma GCC unroll 3
    for (int other = axis; other < axis_count; ++other) {
      V& bend = sums[bend_place(axis, other)];
      bend = fma(along, frequency[other], bend);
    }
  }
}

}  // namespace ringlet::math::registration
