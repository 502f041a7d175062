// One Newton step toward the top of a registration's peak, in any number of dimensions.
#pragma once

#include <numbers>

#include "math/registration_spectrum.hpp"

namespace ringlet::math::registration {

template <class V>
using Shift = PerAxis<V>;

template <class V>
PerAxis<V> on_every_axis(V value) {
  return {value, value, value};
}

// Whether there is a fraction of a pixel to find along this axis.
inline bool is_free(const Extent& extent) { return extent.has_detail() && extent.reach > 0; }

// The logarithm of the correlation near one shift, over the free axes.
template <class V>
class Paraboloid {
 public:
  Paraboloid(const Frame& frame, const NewtonSums<V>& sums) {
    constexpr float turn = 2 * std::numbers::pi_v<float>;
    const V scale = 1.0F / max(sums[1], like(sums[1], 1e-12F));
    for (int axis = 0; axis < axis_count; ++axis) {
      if (!is_free(frame[axis])) continue;
      const int i = count++;
      axes[i] = axis;
      slope[i] = limited(sums[slope_place(axis)] * scale * -turn, 10);
      directions[i] = on_every_axis(like(scale, 0));
      directions[i][axis] = like(scale, 1);
      for (int j = 0; j <= i; ++j) {
        bend[i][j] = bend[j][i] =
            limited(sums[bend_place(axes[j], axis)] * scale * (turn * turn), 100) +
            slope[i] * slope[j];
      }
    }
  }

  // Turns the directions until `bend` is diagonal, by Jacobi's rotations. Two directions need one,
  // and three reach float's precision in four sweeps.
  void diagonalize() {
    for (int sweep = 0; sweep < (count > 2 ? 4 : 1); ++sweep) {
      for (int i = 0; i < count; ++i) {
        for (int j = i + 1; j < count; ++j) rotate(i, j);
      }
    }
  }

  int count = 0;
  PerAxis<int> axes{};  // Those that the directions start along.
  PerAxis<Shift<V>> directions{};
  PerAxis<V> slope{};
  PerAxis<PerAxis<V>> bend{};  // Positive at a peak.

 private:
  void rotate(int i, int j) {
    const V across = bend[i][j];
    const V gap = (bend[j][j] - bend[i][i]) * 0.5F;
    const V radius = sqrt(gap * gap + across * across + 1e-30F);
    const V tangent = across / (gap + select(gap < 0.0F, -radius, radius));
    const V cosine = rsqrt(1.0F + tangent * tangent);
    const auto mix = [&](V& a, V& b) {
      const V turned = (a - tangent * b) * cosine;
      b = (b + tangent * a) * cosine;
      a = turned;
    };
    bend[i][i] = bend[i][i] - tangent * across;
    bend[j][j] = bend[j][j] + tangent * across;
    bend[i][j] = bend[j][i] = like(across, 0);
    mix(slope[i], slope[j]);
    for (int k = 0; k < count; ++k) {
      mix(directions[i][axes[k]], directions[j][axes[k]]);
      if (k == i || k == j) continue;
      mix(bend[k][i], bend[k][j]);
      bend[i][k] = bend[k][i];
      bend[j][k] = bend[k][j];
    }
  }
};

template <class V>
struct NewtonStep {
  Shift<V> move;
  V distance;            // The longest of its parts.
  V rise;                // The factor by which it should raise the correlation.
  PerAxis<V> curvature;  // The peak's, along each free axis.
  V flattest;            // Its least in any direction,
  V steepest;            // and its greatest.
};

// A step on the logarithm of the correlation. The peak is nearly Gaussian, so one is enough even
// from half a pixel away. It always leads uphill, and by a pixel at most.
template <class V>
NewtonStep<V> newton_step(const Frame& frame, const NewtonSums<V>& sums) {
  const V zero = like(sums[0], 0);
  const V one = like(zero, 1);
  NewtonStep<V> step{on_every_axis(zero), zero, one, on_every_axis(one), one, one};
  Paraboloid<V> peak(frame, sums);
  for (int i = 0; i < peak.count; ++i) step.curvature[peak.axes[i]] = peak.bend[i][i];
  peak.diagonalize();
  for (int i = 0; i < peak.count; ++i) {
    step.flattest = i == 0 ? peak.bend[i][i] : min(step.flattest, peak.bend[i][i]);
    step.steepest = i == 0 ? peak.bend[i][i] : max(step.steepest, peak.bend[i][i]);
  }

  const V least = max(abs(step.flattest), abs(step.steepest)) * 1e-4F + 1e-9F;
  const V damping = max(least - step.flattest, zero);
  V gain = zero;
  for (int i = 0; i < peak.count; ++i) {
    const V along = peak.slope[i] / (peak.bend[i][i] + damping);
    gain = gain + along * peak.slope[i];
    for (int axis = frame.first; axis < axis_count; ++axis) {
      step.move[axis] = step.move[axis] + along * peak.directions[i][axis];
    }
  }
  for (const V& part : step.move) step.distance = max(step.distance, abs(part));
  const V shrink = 1.0F / max(step.distance, one);
  for (V& part : step.move) part = part * shrink;
  step.distance = step.distance * shrink;
  step.rise = 1.0F + limited(gain * shrink * 0.5F, 0.5F);
  return step;
}

}  // namespace ringlet::math::registration
