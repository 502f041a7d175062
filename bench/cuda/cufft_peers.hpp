// Each case done with cuFFT.
#pragma once

#include <memory>

#include "bench/cuda/card.hpp"
#include "bench/yardstick.hpp"

namespace ringlet::bench {

// What the peers share with the yardstick.
struct Workspace {
  Card card;
  Allocation input;
  Allocation expected;  // The peer's transform of the input, if `has_expected`.
  bool has_expected = false;
  Allocation spare;
  Allocation cufft_work;
  Allocation figures;  // Sums and peaks.
};

// A registration is two real transforms, a cross-power kernel, an inverse and a peak search. It
// finds whole pixels in either class, so for sub-pixel shifts its time is a lower bound.
std::unique_ptr<Peer> plan_cufft(const Case& test, Workspace& workspace);

}  // namespace ringlet::bench
