#pragma once

#include <cstdint>
#include <functional>

#include "cli/canvas.hpp"

namespace ringlet::cli {

struct Powers {
  std::int64_t channels = 1;
  std::int64_t bins = 1;
  std::int64_t frames = 1;
  std::function<double(std::int64_t channel, std::int64_t bin, std::int64_t frame)> at;
  // The middle of bin 0 and of frame 0, and the distance to the next.
  double first_frequency = 0;
  double frequency_step = 1;
  double first_time = 0;
  double time_step = 1;
  bool in_seconds = true;  // Else in samples.
};

// One panel for each channel, with time to the right, frequency up, and a colour bar in decibels.
Canvas plot_spectrogram(const Powers& powers);

}  // namespace ringlet::cli
