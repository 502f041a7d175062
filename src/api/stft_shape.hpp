// The first half of validating a short-time transform: its settings and its two sides.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ringlet/stft.hpp"

namespace ringlet::detail {

struct StftShape {
  bool inverse = false;
  bool one_sided = false;  // The signal is real.
  std::vector<double> window;
  std::int64_t step = 1;
  std::int64_t n = 1;
  std::int64_t lead = 0;  // The first frame starts this many samples before the signal.
  Scaling scaling = Scaling::none;
  double divisor = 1;  // Of each frame's transform.

  // These have passed `checked`, and have the same leading axes. The spectra's last two are the
  // frames and then the bins, whatever their order for the caller.
  Layout signal;
  Layout spectra;
  Layout declared_output;

  [[nodiscard]] std::int64_t samples() const { return signal.shape.back(); }
  [[nodiscard]] std::int64_t frames() const { return spectra.shape[signal.shape.size() - 1]; }
  [[nodiscard]] std::int64_t bins() const { return one_sided ? n / 2 + 1 : n; }
};

// `output_type` replaces that of the default output.
StftShape stft_shape(const StftSpec& spec, std::optional<DType> output_type = {});

}  // namespace ringlet::detail
