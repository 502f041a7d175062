// The butterflies of src/math, as codelets expand them at compile time.
#pragma once

#include <array>
#include <utility>

#include "math/butterfly.hpp"

namespace ringlet::cpu {

// Loading each input at its first use, and storing each bin at once, keeps few values alive.
struct CodeletStep : math::ButterflyStep {
  bool loads_left = false;
  bool loads_right = false;
  int bin = -1;  // For a value that is no bin.
  int unit = 0;  // The factor if that is ±1.
};

template <int Radix>
constexpr auto recipe = [] {
  constexpr math::Butterfly<Radix> butterfly(Radix);
  std::array<CodeletStep, butterfly.step_count()> steps{};
  std::array<bool, Radix> loaded{};
  const auto loads = [&](int value) {
    return value < Radix && !std::exchange(loaded[value], true);
  };
  for (int index = 0; index < butterfly.step_count(); ++index) {
    const math::ButterflyStep step = butterfly.step(index);
    const int unit = step.factor == 1 ? 1 : (step.factor == -1 ? -1 : 0);
    steps[index] = {step, loads(step.left), loads(step.right), -1, unit};
  }
  for (int bin = 0; bin < Radix && Radix > 1; ++bin) steps[butterfly.output(bin) - Radix].bin = bin;
  return steps;
}();

template <int Radix>
using StepIndices = std::make_integer_sequence<int, recipe<Radix>.size()>;

}  // namespace ringlet::cpu
