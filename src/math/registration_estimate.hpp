// Registration after the sums: the next shift, and whether to trust it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numbers>

#include "math/registration_spectrum.hpp"

namespace ringlet::math::registration {

inline constexpr int max_rounds = 6;

template <class V>
struct Shift {
  V y;
  V x;
};

struct Frame {
  [[nodiscard]] float longer_side() const {
    return static_cast<float>(std::max(y.length, x.length));
  }

  Extent y;
  Extent x;
};

template <class V>
struct Estimate {
  Shift<V> shift;
  V confidence;
  V reliable;  // 1 or 0
  V again;     // 1 if another round is due, else 0.
};

// At least half of each axis always overlaps.
template <class V>
V within_reach(const Extent& extent, V shift) {
  const std::int64_t reach = extent.length / 2;
  // Adding 0 turns −0 into 0.
  return limited(shift, static_cast<float>(reach)) + 0.0F;
}

template <class V>
Shift<V> peak_shift(const Frame& frame, V row, V column) {
  return {within_reach(frame.y, signed_index(frame.y, row)),
          within_reach(frame.x, signed_index(frame.x, column))};
}

// How well the phases of the two spectra agree, and how much that means.
template <class V>
struct Evidence {
  V confidence;    // The weighted mean cosine of the phase errors.
  V precision;     // The reciprocal variance of a phase fitted to all the bins.
  V significance;  // The square of the standard deviations by which it exceeds chance.
};

// Unrelated photographs reach 6 to 8 standard deviations at their best shift.
inline constexpr float reliable_significance = 11.5F * 11.5F;
inline constexpr float hopeless_significance = 6.0F * 6.0F;

// `windowed_at` is the shift that the round's windows were placed for.
template <class V>
Evidence<V> weigh(const Frame& frame, V match, const Strength<V>& strength,
                  const Shift<V>& windowed_at) {
  const auto filled = [](const Extent& extent, V shift) {
    return (static_cast<float>(extent.length) - abs(shift)) / static_cast<float>(extent.padded);
  };
  // Bins that count: a few strong ones can outweigh the rest, and padding only interpolates.
  const V bins = strength[0] * (strength[0] / (strength[1] + 1e-12F)) *
                 filled(frame.y, windowed_at.y) * filled(frame.x, windowed_at.x);
  const V confidence = max(limited(match / (strength[0] + 1e-12F), 1), like(match, 0));
  // The cap keeps a handful of bins from proving anything.
  const V explained = min(confidence * confidence, like(match, 0.998F));
  const V unexplained = 1.0F - explained;
  return {confidence, bins * explained / unexplained,
          bins * log2(unexplained) * (-2 * std::numbers::ln2_v<float>)};
}

template <class V>
V one_if_above(V value, float threshold) {
  return select(value > threshold, like(value, 1), like(value, 0));
}

// The whole-pixel answer, from the height of the surface's peak.
template <class V>
Estimate<V> judge_peak(const Frame& frame, const Shift<V>& peak, V height,
                       const Strength<V>& strength) {
  const V zero = like(height, 0);
  const Evidence<V> evidence = weigh(frame, height * 0.5F, strength, {zero, zero});
  // In a large image a low peak may be far beyond chance, and yet have noise choose its top.
  const V reliable = one_if_above(evidence.significance, reliable_significance) *
                     one_if_above(evidence.confidence, 0.15F);
  return {peak, evidence.confidence, reliable, zero};
}

template <class V>
struct NewtonStep {
  Shift<V> move;
  V rise;      // The factor by which it should raise the correlation.
  V flattest;  // The peak's least curvature in any direction,
  V steepest;  // and its greatest.
};

// A step on the logarithm of the correlation. The peak is nearly Gaussian, so one is enough even
// from half a pixel away. It always leads uphill, and by a pixel at most.
template <class V>
NewtonStep<V> newton_step(const Frame& frame, const NewtonSums<V>& sums) {
  constexpr float turn = 2 * std::numbers::pi_v<float>;
  const V scale = 1.0F / max(sums[1], like(sums[1], 1e-12F));
  const auto slope = [&](V sum) { return limited(sum * scale * -turn, 10); };
  const auto bend = [&](V sum) { return limited(sum * scale * (turn * turn), 100); };
  // An axis with no frequency but 0 has nothing to find, and must not make the peak look flat.
  const auto stiffness = [](const Extent& extent) { return extent.padded == 2 ? 1.0F : 0.0F; };
  const V y = slope(sums[2]);
  const V x = slope(sums[3]);
  const V yy = bend(sums[4]) + y * y + stiffness(frame.y);
  const V xy = bend(sums[5]) + y * x;
  const V xx = bend(sums[6]) + x * x + stiffness(frame.x);

  const V mean = (yy + xx) * 0.5F;
  const V spread = sqrt((yy - mean) * (yy - mean) + xy * xy);
  const V curvature = mean - spread;
  const V damping = max((abs(mean) + spread) * 1e-4F + 1e-9F - curvature, like(mean, 0));
  const V determinant = (curvature + damping) * (mean + spread + damping);
  const Shift<V> full{(xx + damping) * y - xy * x, (yy + damping) * x - xy * y};
  const V shrink = 1.0F / max(determinant, max(abs(full.y), abs(full.x)));
  const Shift<V> move{full.y * shrink, full.x * shrink};
  return {move, 1.0F + limited((y * move.y + x * move.x) * 0.5F, 0.5F), curvature, mean + spread};
}

// 1 if the peak pins the shift down in every direction. Noise may swamp a slight curvature. And a
// lone edge matches anywhere along its length: the only curvature that way is the windows' own.
template <class V>
V well_placed(const Frame& frame, const NewtonStep<V>& step, const Evidence<V>& evidence) {
  constexpr float most_deviation = 0.35F;
  const float side = frame.longer_side();
  const float window_curvature = std::min(120.0F, 2 * side) / (side * side);
  const V least = min(step.steepest * 0.4F, like(step.steepest, window_curvature));
  return one_if_above(step.flattest - least, 0) *
         one_if_above(step.flattest * evidence.precision, 1 / (most_deviation * most_deviation));
}

// Ends a round whose windows were placed for `windowed_at` and whose Newton sums were taken at
// `start`. The two differ only in round 0.
template <class V>
Estimate<V> refine(const Frame& frame, V round, const Shift<V>& windowed_at, const Shift<V>& start,
                   const Strength<V>& strength, const NewtonSums<V>& sums) {
  constexpr float reliable_move = 0.2F;
  const NewtonStep<V> step = newton_step(frame, sums);
  const Evidence<V> evidence = weigh(frame, sums[0] * step.rise, strength, windowed_at);
  const V distance = max(abs(step.move.y), abs(step.move.x));
  const V reliable = one_if_above(evidence.significance, reliable_significance) *
                     (1.0F - one_if_above(distance, reliable_move)) *
                     well_placed(frame, step, evidence);
  // Windows pull the answer toward the shift that they were placed for, so follow it until it
  // rests. The flatter the peak, the stronger the pull, and the more a small move leaves undone.
  const V sharpness = step.flattest * (frame.longer_side() * frame.longer_side());
  const V settled_move = min(max(sharpness * 5e-4F, like(round, 0.03F)), like(round, 0.1F));
  const V moving = one_if_above(distance - settled_move, 0) *
                   one_if_above(evidence.significance, hopeless_significance) *
                   (1.0F - one_if_above(round, max_rounds - 1.5F));
  return {
      {within_reach(frame.y, start.y + step.move.y), within_reach(frame.x, start.x + step.move.x)},
      evidence.confidence,
      reliable,
      select(round < 0.5F, one_if_above(strength[0], 0), moving)};
}

}  // namespace ringlet::math::registration
