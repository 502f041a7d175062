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
  Allocation frames;
  Allocation spectra;
  Allocation weights;  // A window, or a kernel's spectrum.
  Allocation cufft_work;
  Allocation figures;  // Sums and peaks.
};

// A registration is two real transforms, a cross-power kernel, an inverse and a peak search. It
// finds whole pixels in either class, so for sub-pixel shifts its time is a lower bound. A
// convolution is a real transform, a product and an inverse. A spectrogram is a kernel that cuts
// and weights frames, a real transform and a kernel for the power. A DCT has no peer.
std::unique_ptr<Peer> plan_cufft(const Case& test, Workspace& workspace);

}  // namespace ringlet::bench
