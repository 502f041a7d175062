// Finds the pitch of a tone with one call.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <numbers>
#include <ringlet/ringlet.hpp>
#include <vector>

int main() try {
  constexpr int rate = 8000;
  constexpr int pitch = 440;
  std::vector<float> samples(rate);  // One second, so that bin k is k Hz.
  for (int index = 0; index < rate; ++index) {
    samples[index] = static_cast<float>(std::sin(2 * std::numbers::pi * pitch * index / rate));
  }

  const auto spectrum = ringlet::rfft(samples, {.norm = ringlet::Norm::forward});

  const auto* peak = std::max_element(spectrum.begin(), spectrum.end(),
                                      [](auto a, auto b) { return std::abs(a) < std::abs(b); });
  const auto found = peak - spectrum.begin();
  std::cout << found << " Hz, amplitude " << 2 * std::abs(*peak) << '\n';
  return found == pitch ? 0 : 1;
} catch (const ringlet::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
