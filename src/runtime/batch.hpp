// Reorders and cuts a transform's batch, keeping its taps and windows in step.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/problem.hpp"

namespace ringlet::runtime {

// The load step's, the spectrum step's, then the store step's.
std::vector<Tap*> taps_of(TransformProblem& problem);

// Gives a batch of any order, with any lengths from 1 up, the form that core/problem.hpp asks for.
// Each tap and window must have a stride for every axis.
void simplify_batch(TransformProblem& problem);

// Keeps `length` positions of batch axis `axis`, from `first`. Simplify the batch afterwards.
void narrow(TransformProblem& problem, std::size_t axis, std::int64_t first, std::int64_t length);

// Whether a window, or a tap with no array, varies along batch axis `axis`.
bool sees_position(TransformProblem problem, std::size_t axis);

}  // namespace ringlet::runtime
