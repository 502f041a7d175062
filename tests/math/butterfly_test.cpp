#include "math/butterfly.hpp"

#include <gtest/gtest.h>

#include <complex>
#include <numbers>
#include <vector>

namespace ringlet::math {
namespace {

TEST(Butterfly, EveryRadixMapsEachImpulseToItsRoots) {
  for (int radix = 1; radix <= 64; ++radix) {
    const Butterfly<64> recipe(radix);
    for (int impulse = 0; impulse < radix; ++impulse) {
      std::vector<std::complex<double>> values(radix);
      values[impulse] = 1;
      for (int s = 0; s < recipe.step_count(); ++s) {
        const ButterflyStep step = recipe.step(s);
        const std::complex<double> unit(step.imaginary ? 0 : 1, step.imaginary ? 1 : 0);
        values.push_back(values[step.left] + step.factor * unit * values[step.right]);
      }
      for (int k = 0; k < radix; ++k) {
        const auto root = std::polar(1.0, -2 * std::numbers::pi * (k * impulse % radix) / radix);
        ASSERT_LT(std::abs(values[recipe.output(k)] - root), 1e-14) << radix << " bin " << k;
      }
    }
  }
}

TEST(Butterfly, TakesTheFewestKnownFusedOperations) {
  static_assert(Butterfly<8>(8).step_count() * 2 == 52);
  EXPECT_EQ(Butterfly<16>(16).step_count() * 2, 148);
  EXPECT_EQ(Butterfly<5>(5).step_count() * 2, 32);
}

}  // namespace
}  // namespace ringlet::math
