// A phone guarantees four buffers. Where a job's steps read more arrays than that leaves room for,
// they are first copied side by side into scratch, which takes one.
#pragma once

#include "plan/draft.hpp"

namespace ringlet::plan {

struct PackedTaps {
  TransformProblem problem;  // Its taps read the start of scratch.
  std::vector<Draft> copies;
  std::int64_t free_scratch = 0;
};

PackedTaps pack_taps(const TransformProblem& problem);

}  // namespace ringlet::plan
