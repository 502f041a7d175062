#include "math/trigonometry.hpp"

#include <gtest/gtest.h>

#include <complex>
#include <numbers>

namespace ringlet::math {
namespace {

TEST(Phasor, FollowsTheCircle) {
  double worst = 0;
  for (const float start : {-1.0F, 0.0F, -1000.0F, 2e6F}) {
    for (int step = 0; step < 10007; ++step) {
      const float turns = start + static_cast<float>(step) / 10007;
      const Complex<float> value = phasor(turns);
      const auto exact = std::polar(1.0, 2 * std::numbers::pi * (turns - std::floor(1.0 * turns)));
      worst = std::max(worst, std::abs(std::complex<double>(value.real, value.imag) - exact));
    }
  }
  EXPECT_LT(worst, 3e-7);
}

TEST(Phasor, IsExactAtHalfTurns) {
  for (int halves = -4; halves <= 4; ++halves) {
    const Complex<float> value = phasor(0.5F * halves);
    EXPECT_EQ(value.real, halves % 2 == 0 ? 1 : -1);
    EXPECT_EQ(value.imag, 0);
  }
}

}  // namespace
}  // namespace ringlet::math
