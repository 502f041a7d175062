// Registration after the sums: the next shift, and whether to trust it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numbers>

#include "math/registration_newton.hpp"

namespace ringlet::math::registration {

inline constexpr int max_rounds = 6;

template <class V>
struct Estimate {
  Shift<V> shift;
  V confidence;
  V reliable;  // 1 or 0
  V again;     // 1 if another round is due, else 0.
};

// A row of the results, of which a job of lower rank leaves out the first entries.
template <class V>
std::array<V, axis_count + 2> result_row(const Estimate<V>& estimate) {
  return {estimate.shift[0], estimate.shift[1], estimate.shift[2], estimate.confidence,
          estimate.reliable};
}

template <class V>
Shift<V> within_reach(const Frame& frame, Shift<V> shift) {
  for (int axis = frame.first; axis < axis_count; ++axis) {
    const V near = limited(shift[axis], static_cast<float>(frame[axis].reach));
    shift[axis] = select(abs(near) > 0.0F, near, like(near, 0));  // Never −0.
  }
  return shift;
}

template <class V>
Shift<V> peak_shift(const Frame& frame, PerAxis<V> position) {
  for (int axis = frame.first; axis < axis_count; ++axis) {
    position[axis] = signed_index(frame[axis], position[axis]);
  }
  return within_reach(frame, position);
}

// How well the phases of the two spectra agree, and how much that means.
template <class V>
struct Evidence {
  V confidence;    // The weighted mean cosine of the phase errors.
  V precision;     // The reciprocal variance of a phase fitted to all the bins.
  V significance;  // The square of the standard deviations by which it exceeds chance.
};

// What a reliable result must exceed.
struct Standard {
  float deviations;
  float refined_confidence;
  // In a large image a low peak may be far beyond chance, and yet have noise choose its top.
  float peak_confidence;
};

// At their best shift, unrelated photographs reach 6 to 8 standard deviations, and their rows up to
// 12. A volume has so many bins that one speck which matches another is far beyond chance.
inline Standard standard_for(const Frame& frame) {
  const auto rank = std::count_if(frame.axes.begin(), frame.axes.end(),
                                  [](const Extent& extent) { return extent.has_detail(); });
  return rank == 3 ? Standard{14, 0.5F, 0.25F} : Standard{rank == 2 ? 11.5F : 12, 0, 0.15F};
}

inline constexpr float hopeless_significance = 6.0F * 6.0F;

// `windowed_at` is the shift that the round's windows were placed for.
template <class V>
Evidence<V> weigh(const Frame& frame, V match, const Strength<V>& strength,
                  const Shift<V>& windowed_at) {
  // Bins that count: a few strong ones can outweigh the rest, and padding only interpolates.
  V bins = strength[0] * (strength[0] / (strength[1] + 1e-12F));
  for (int axis = frame.first; axis < axis_count; ++axis) {
    bins = bins * (static_cast<float>(frame[axis].length) - abs(windowed_at[axis])) *
           (1 / static_cast<float>(frame[axis].padded));
  }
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

template <class V>
V convinces(const Frame& frame, const Evidence<V>& evidence, float Standard::*confidence) {
  const Standard standard = standard_for(frame);
  return one_if_above(evidence.significance, standard.deviations * standard.deviations) *
         one_if_above(evidence.confidence, standard.*confidence);
}

// The whole-pixel answer, from the height of the surface's peak.
template <class V>
Estimate<V> judge_peak(const Frame& frame, const Shift<V>& peak, V height,
                       const Strength<V>& strength) {
  const V zero = like(height, 0);
  const Evidence<V> evidence = weigh(frame, height * 0.5F, strength, on_every_axis(zero));
  V reliable = convinces(frame, evidence, &Standard::peak_confidence);
  // The highest point may be only the flank of a peak beyond the limit.
  for (int axis = frame.first; axis < axis_count; ++axis) {
    if (!frame[axis].is_limited() || frame[axis].reach == 0) continue;
    reliable = reliable * one_if_above(static_cast<float>(frame[axis].reach) - abs(peak[axis]), 0);
  }
  return {peak, evidence.confidence, reliable, zero};
}

// 1 if the peak pins the shift down in every direction. Noise may swamp a slight curvature. And a
// lone edge matches anywhere along its length: the only curvature that way is the windows' own.
template <class V>
V well_placed(const Frame& frame, const NewtonStep<V>& step, const Evidence<V>& evidence) {
  constexpr float most_deviation = 0.35F;
  const auto beyond_windows = [&](V curvature, float side) {
    const float window_curvature = std::min(120.0F, 2 * side) / (side * side);
    return one_if_above(curvature - min(step.steepest * 0.4F, like(curvature, window_curvature)),
                        0);
  };
  V placed = beyond_windows(step.flattest, frame.longest_side());
  for (int axis = frame.first; axis < axis_count; ++axis) {
    const auto side = static_cast<float>(frame[axis].length);
    if (!is_free(frame[axis]) || side == frame.longest_side()) continue;
    placed = placed * beyond_windows(step.curvature[axis], side);
  }
  return placed *
         one_if_above(step.flattest * evidence.precision, 1 / (most_deviation * most_deviation));
}

// Ends a round whose windows were placed for `windowed_at` and whose Newton sums were taken at
// `start`. The two differ only in round 0.
template <class V>
Estimate<V> refine(const Frame& frame, V round, const Shift<V>& windowed_at, const Shift<V>& start,
                   const Strength<V>& strength, const NewtonSums<V>& sums) {
  const NewtonStep<V> step = newton_step(frame, sums);
  const Evidence<V> evidence = weigh(frame, sums[0] * step.rise, strength, windowed_at);
  // Windows pull the answer toward the shift that they were placed for, so follow it until it
  // rests. The flatter the peak, the stronger the pull, and the more a small move leaves undone.
  const V sharpness = step.flattest * (frame.longest_side() * frame.longest_side());
  const V settled_move = min(max(sharpness * 5e-4F, like(round, 0.03F)), like(round, 0.1F));
  const V unsettled = one_if_above(step.distance - settled_move, 0);
  const V reliable = convinces(frame, evidence, &Standard::refined_confidence) *
                     (1.0F - unsettled) * well_placed(frame, step, evidence);
  const V moving = unsettled * one_if_above(evidence.significance, hopeless_significance) *
                   (1.0F - one_if_above(round, max_rounds - 1.5F));
  Shift<V> end = start;
  for (int axis = frame.first; axis < axis_count; ++axis) end[axis] = end[axis] + step.move[axis];
  return {within_reach(frame, end), evidence.confidence, reliable,
          select(round < 0.5F, one_if_above(strength[0], 0), moving)};
}

}  // namespace ringlet::math::registration
