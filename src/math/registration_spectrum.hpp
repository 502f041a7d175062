// Registration in the spectrum: the whitened cross-power and the sums over it.
#pragma once

#include <array>
#include <numbers>

#include "math/complex.hpp"
#include "math/registration_window.hpp"
#include "math/trigonometry.hpp"

namespace ringlet::math::registration {

// What the bins of one row, or of one column, have in common.
template <class V>
struct Line {
  V frequency;  // In cycles a pixel, with its sign.
  V band;       // A Gaussian, against the noise and aliasing of high frequencies.
  V share;      // Column 0 holds its own mirror image, so it counts half in sums.
};

// An index from padded/2 up stands for a negative frequency.
template <class V>
V signed_index(const Extent& extent, V index) {
  const auto padded = static_cast<float>(extent.padded);
  return select(index < padded * 0.5F, index, index - padded);
}

template <class V>
Line<V> row_line(const Extent& extent, V round, V index) {
  constexpr auto falloff = [](float sigma) {
    return -std::numbers::log2e_v<float> / (2 * sigma * sigma);
  };
  const auto padded = static_cast<float>(extent.padded);
  const V cycles = signed_index(extent, index);
  const V frequency = cycles * (1 / padded);
  const V gaussian = exp2(frequency * frequency * by_round(round, falloff(0.25F), falloff(0.14F)));
  // The Nyquist frequency has no sign, so it says nothing about a fraction of a pixel.
  return {frequency, select(cycles > padded * -0.5F, gaussian, like(index, 0)), like(index, 1)};
}

template <class V>
Line<V> column_line(const Extent& extent, V round, V index) {
  Line<V> line = row_line(extent, round, index);
  line.share = select(index < 0.5F, like(index, 0.5F), like(index, 1));
  return line;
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
Bin<V> whiten(V round, const Complex<V>& bin, const Complex<V>& mirrored, const Line<V>& row,
              const Line<V>& column) {
  // Bins weaker than this are not raised further: they hold rounding errors and the window's
  // leakage. The images' scale makes it the same for every size.
  constexpr float weakest = 4e-3F;
  const Complex<V> twice_reference = bin + conj(mirrored);
  const Complex<V> twice_moved = times_i(conj(mirrored) - bin);
  const Complex<V> cross = conj(twice_reference) * twice_moved;
  const V power = norm(cross);
  const V root = rsqrt(rsqrt(power + weakest * weakest));
  const V inverse_quarter = rsqrt(root);
  const V gain = inverse_quarter * inverse_quarter * inverse_quarter * (row.band * column.band);
  return {cross * gain, power * rsqrt(power + 1e-30F) * gain,
          select(round < 0.5F, like(root, 1), root)};
}

// Σ magnitude, which a perfect match would reach, and Σ magnitude².
template <class V>
using Strength = std::array<V, 2>;

template <class V>
void add_strength(Strength<V>& sums, const Bin<V>& bin, const Line<V>& column) {
  const V counted = bin.magnitude * column.share;
  sums = {sums[0] + counted, fma(counted, bin.magnitude, sums[1])};
}

// A line's factor in the correlation at `shift`, its share included.
template <class V>
Complex<V> phase_ramp(const Line<V>& line, V shift) {
  return phasor(line.frequency * shift) * line.share;
}

// The correlation at one shift; then, with the emphasis, the same and its derivatives along y, x,
// yy, xy and xx, each short of its sign and its powers of 2π.
template <class V>
using NewtonSums = std::array<V, 7>;

// `ramp` is the product of the row's and the column's.
template <class V>
void add_newton_terms(NewtonSums<V>& sums, const Bin<V>& bin, const Complex<V>& ramp,
                      const Line<V>& row, const Line<V>& column) {
  const Complex<V> turned = bin.value * ramp;
  const Complex<V> term = turned * bin.emphasis;
  const V along_y = term.real * row.frequency;
  const V along_x = term.real * column.frequency;
  sums = {sums[0] + turned.real,
          sums[1] + term.real,
          fma(term.imag, row.frequency, sums[2]),
          fma(term.imag, column.frequency, sums[3]),
          fma(along_y, row.frequency, sums[4]),
          fma(along_y, column.frequency, sums[5]),
          fma(along_x, column.frequency, sums[6])};
}

}  // namespace ringlet::math::registration
