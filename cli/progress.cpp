#include "cli/progress.hpp"

#include <unistd.h>

#include <iostream>

namespace ringlet::cli {

ProgressBar::ProgressBar()
    : ProgressBar(isatty(STDERR_FILENO) != 0 ? &std::cerr : nullptr,
                  std::chrono::milliseconds(500)) {}

ProgressBar::ProgressBar(std::ostream* terminal, std::chrono::milliseconds delay)
    : terminal_(terminal), first_drawing_(std::chrono::steady_clock::now() + delay) {}

void ProgressBar::update(std::int64_t done, std::int64_t total) {
  if (terminal_ == nullptr || total <= 0 || std::chrono::steady_clock::now() < first_drawing_)
    return;
  constexpr std::int64_t width = 40;
  const std::int64_t filled = width * done / total;
  const std::string line = "[" + std::string(filled, '#') + std::string(width - filled, '.') +
                           "] " + std::to_string(100 * done / total) + "%";
  if (line != shown_) *terminal_ << "\r" + line << std::flush;
  shown_ = line;
}

void ProgressBar::erase() {
  if (!shown_.empty()) *terminal_ << "\r" + std::string(shown_.size(), ' ') + "\r" << std::flush;
  shown_.clear();
}

RunOptions ProgressBar::run_options() {
  return {[this](std::int64_t done, std::int64_t total) { update(done, total); }};
}

}  // namespace ringlet::cli
