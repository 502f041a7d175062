#include "cli/spectrogram_plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <limits>
#include <string>
#include <vector>

namespace ringlet::cli {
namespace {

constexpr int text_scale = 2;
constexpr int text_height = Canvas::letter_height * text_scale;
constexpr int tick_length = 6;
constexpr int panel_left = 110;
constexpr int panel_width = 900;
constexpr int headroom = 40;  // Above each panel.
constexpr int footroom = 64;
constexpr int bar_left = panel_left + panel_width + 24;
constexpr int bar_width = 20;
constexpr int picture_width = bar_left + 110;
constexpr double decibel_range = 90;

// From quiet to loud, growing steadily lighter.
Colour colour_of(double share) {
  constexpr std::array<Colour, 6> stops{
      {{4, 4, 20}, {44, 24, 104}, {132, 40, 128}, {216, 76, 80}, {250, 160, 48}, {255, 250, 200}}};
  if (std::isnan(share)) return {128, 128, 128};
  const double place = std::clamp(share, 0.0, 1.0) * (stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  const auto mix = [&](std::uint8_t Colour::*part) {
    return static_cast<std::uint8_t>(
        std::lerp(stops[below].*part, stops[below + 1].*part, place - static_cast<double>(below)));
  };
  return {mix(&Colour::red), mix(&Colour::green), mix(&Colour::blue)};
}

// The values at the two ends of an axis.
struct Range {
  double low;
  double high;
};

Range range_of(double first, double step, std::int64_t count) {
  return {first - step / 2, first + step * (static_cast<double>(count) - 0.5)};
}

struct Tick {
  int distance;  // In pixels from the low end.
  std::string label;
};

// At multiples of 1, 2 or 5 times a power of ten, and at least `least_gap` pixels apart.
std::vector<Tick> ticks_of(Range range, int pixels, int least_gap) {
  const double least = (range.high - range.low) * least_gap / pixels;
  const double decade = std::pow(10, std::floor(std::log10(least)));
  double spacing = 0;
  for (const double factor : {10, 5, 2, 1}) {
    if (factor * decade >= least) spacing = factor * decade;
  }
  std::vector<Tick> ticks;
  for (auto count = std::llround(std::ceil(range.low / spacing));; ++count) {
    const double value = static_cast<double>(count) * spacing;
    if (value > range.high) return ticks;
    std::array<char, 32> label{};
    std::snprintf(label.data(), label.size(), "%.7g", value);
    const double share = (value - range.low) / (range.high - range.low);
    ticks.push_back({static_cast<int>(std::lround(share * (pixels - 1))), label.data()});
  }
}

// The mean power under each pixel, in decibels, row by row from the lowest frequency.
std::vector<double> levels_of(const Powers& powers, std::int64_t channel, int height) {
  const auto cells = [](std::int64_t pixel, std::int64_t pixels, std::int64_t count) {
    const std::int64_t first = pixel * count / pixels;
    return std::pair(first, std::max(first + 1, (pixel + 1) * count / pixels));
  };
  std::vector<double> levels;
  for (int row = 0; row < height; ++row) {
    const auto [low, high] = cells(row, height, powers.bins);
    for (int column = 0; column < panel_width; ++column) {
      const auto [first, last] = cells(column, panel_width, powers.frames);
      double sum = 0;
      for (std::int64_t bin = low; bin < high; ++bin) {
        for (auto frame = first; frame < last; ++frame) sum += powers.at(channel, bin, frame);
      }
      levels.push_back(10 * std::log10(sum / static_cast<double>((high - low) * (last - first))));
    }
  }
  return levels;
}

Range decibels_of(const std::vector<std::vector<double>>& panels) {
  double peak = -std::numeric_limits<double>::infinity();
  for (const std::vector<double>& levels : panels) {
    for (const double level : levels) peak = std::isfinite(level) ? std::max(peak, level) : peak;
  }
  const double top = std::isfinite(peak) ? 10 * std::ceil(peak / 10) : 0;
  return {top - decibel_range, top};
}

void label(Canvas& canvas, int x, int top, const std::string& words, Align align) {
  canvas.text(x, top, words, black, align, text_scale);
}

// Ticks that point away from `edge`, which is the left one if the labels align to the right.
void draw_upright_axis(Canvas& canvas, Range range, int edge, int top, int height, Align align) {
  const int side = align == Align::right ? -1 : 1;
  for (const Tick& tick : ticks_of(range, height, 2 * text_height + 4)) {
    const int y = top + height - 1 - tick.distance;
    canvas.fill(std::min(edge, edge + side * tick_length), y, tick_length, 1, black);
    label(canvas, edge + 2 * side * tick_length, y - text_height / 2, tick.label, align);
  }
}

void draw_time_axis(Canvas& canvas, const Powers& powers, int top) {
  const Range times = range_of(powers.first_time, powers.time_step, powers.frames);
  for (const Tick& tick : ticks_of(times, panel_width, 100)) {
    canvas.fill(panel_left + tick.distance, top, 1, tick_length, black);
    label(canvas, panel_left + tick.distance, top + 2 * tick_length, tick.label, Align::centre);
  }
  label(canvas, panel_left + panel_width / 2, top + footroom - text_height - 12,
        powers.in_seconds ? "Time (s)" : "Time (samples)", Align::centre);
}

void draw_colour_bar(Canvas& canvas, Range decibels, int height) {
  for (int row = 0; row < height; ++row) {
    canvas.fill(bar_left, headroom + row, bar_width, 1, colour_of(1 - row / (height - 1.0)));
  }
  draw_upright_axis(canvas, decibels, bar_left + bar_width, headroom, height, Align::left);
}

}  // namespace

Canvas plot_spectrogram(const Powers& powers) {
  const auto channels = static_cast<int>(powers.channels);
  const int height = std::clamp(600 / channels, 100, 402);
  std::vector<std::vector<double>> panels(channels);
  for (int channel = 0; channel < channels; ++channel) {
    panels[channel] = levels_of(powers, channel, height);
  }
  const Range decibels = decibels_of(panels);
  const int bottom = channels * (headroom + height);
  const int heading = text_height + 14;

  Canvas canvas(picture_width, bottom + footroom);
  for (int channel = 0; channel < channels; ++channel) {
    const int top = channel * (headroom + height) + headroom;
    for (int pixel = 0; pixel < height * panel_width; ++pixel) {
      canvas.set(panel_left + pixel % panel_width, top + height - 1 - pixel / panel_width,
                 colour_of((panels[channel][pixel] - decibels.low) / decibel_range));
    }
    draw_upright_axis(canvas, range_of(powers.first_frequency, powers.frequency_step, powers.bins),
                      panel_left, top, height, Align::right);
    if (channels == 1) continue;
    label(canvas, panel_left + panel_width / 2, top - text_height - 8,
          "Channel " + std::to_string(channel), Align::centre);
  }
  label(canvas, 12, headroom - heading,
        powers.in_seconds ? "Frequency (Hz)" : "Frequency (cycles/sample)", Align::left);
  label(canvas, picture_width - 12, headroom - heading,
        powers.in_seconds ? "Power (dB/Hz)" : "Power (dB)", Align::right);
  draw_time_axis(canvas, powers, bottom);
  draw_colour_bar(canvas, decibels, std::min(bottom - headroom, 640));
  return canvas;
}

}  // namespace ringlet::cli
