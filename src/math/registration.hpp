// Registration by phase correlation, as pieces that every back end puts together in the same way.
// V is a float, a SIMD vector or a kernel's value. Positions, bin indices and the round's number
// are V too, so one loop body can serve every round. Sums start at zero and add up part by part.
//
//   shift = 0
//   for round = 0, 1, …
//     weight = the product of each axis's window_weight, for each image; 0 in the padding
//     sum `add_pixel` over each image, then `normalize`                              reduction
//     Z = forward transform of windowed(reference) + i·windowed(moved), padded
//     for each bin k of the half spectrum:
//       bin = whiten(Z(k), Z(−k), the product of its lines' bands), and sum `add_strength`
//     start = shift
//     in round 0:
//       surface = unscaled complex-to-real transform of bin.value, the last Nyquist bins being 0
//       find its highest point within reach, the first in C order among equals       reduction
//       start = peak_shift of its position; for whole pixels, end with `judge_peak`
//     sum `add_newton_terms` over the same bins, with `phase_ramp`s at start         reduction
//     estimate = refine(…); shift = estimate.shift
//     end unless `estimate.again`, which holds for at most `max_rounds` rounds
//
// The strength is first needed by `judge_peak` or `refine`, so it can share a reduction.
#pragma once

#include "math/registration_estimate.hpp"
#include "math/registration_spectrum.hpp"
#include "math/registration_window.hpp"
