// Measures a tone's level from 16-bit samples. The conversion, the window and the decibels are all
// fused into the transform's one pass.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <numbers>
#include <ringlet/ringlet.hpp>
#include <vector>

int main() try {
  using ringlet::step::Expr;
  constexpr int length = 1024;
  constexpr int tone = 100;
  constexpr double turn = 2 * std::numbers::pi / length;
  std::vector<std::uint16_t> samples(length);
  for (int index = 0; index < length; ++index) {
    samples[index] = static_cast<std::uint16_t>(32768 + 3276.8 * std::sin(turn * tone * index));
  }

  const auto window = [&](const Expr& sample) {
    const Expr hann = 0.5 - 0.5 * cos(turn * ringlet::step::index(-1));
    return (sample / 32768 - 1) * hann;
  };
  const auto decibels = [&](const Expr& bin) { return 20 * log10(abs(bin) * (4.0 / length)); };
  const ringlet::Array<float> levels = ringlet::transform<float>(
      ringlet::Transform::rfft, samples, {.load = window, .store = decibels});

  const float* peak = std::max_element(levels.begin(), levels.end());
  std::cout << "bin " << peak - levels.begin() << ": " << *peak << " dB of full scale\n";
  return peak - levels.begin() == tone && std::abs(*peak + 20) < 0.01 ? 0 : 1;
} catch (const ringlet::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
