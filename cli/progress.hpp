#pragma once

#include <chrono>
#include <cstdint>
#include <ostream>
#include <string>

#include "ringlet/plan.hpp"

namespace ringlet::cli {

// Appears on the standard error, if that is a terminal, once a job has run for half a second.
class ProgressBar {
 public:
  ProgressBar();
  // Draws on `terminal`, if any, from `delay` on.
  ProgressBar(std::ostream* terminal, std::chrono::milliseconds delay);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  void update(std::int64_t done, std::int64_t total);
  // Clears the line for other output. The next update draws it again.
  void erase();
  // Makes a plan's run update this bar.
  RunOptions run_options();

 private:
  std::ostream* terminal_;
  std::chrono::steady_clock::time_point first_drawing_;
  std::string shown_;
};

}  // namespace ringlet::cli
