#include "cpu/half.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "support/narrow_floats.hpp"

namespace ringlet::cpu {
namespace {

template <class Narrow>
void expect_exact_conversions(Scalar scalar) {
  const auto bits_of = [](double value) { return std::bit_cast<std::uint16_t>(Narrow(value)); };
  for (int pattern = 0; pattern < 65536; ++pattern) {
    const auto bits = static_cast<std::uint16_t>(pattern);
    const double value = testing::widen_float(bits, scalar);
    const auto widened = static_cast<double>(std::bit_cast<Narrow>(bits));
    if (std::isnan(value)) {
      ASSERT_TRUE(std::isnan(widened) && std::isnan(static_cast<double>(Narrow(value))));
      continue;
    }
    ASSERT_EQ(std::bit_cast<std::uint64_t>(widened), std::bit_cast<std::uint64_t>(value));
    ASSERT_EQ(bits_of(value), bits);
    if (std::isinf(value)) continue;
    // Infinity stands one step beyond the largest number.
    double next = testing::widen_float(bits + 1, scalar);
    if (std::isinf(next)) next = 2 * value - testing::widen_float(bits - 1, scalar);
    const double tie = (value + next) / 2;
    ASSERT_EQ(bits_of(tie), bits + bits % 2);
    ASSERT_EQ(bits_of(std::nextafter(tie, value)), bits);
    ASSERT_EQ(bits_of(std::nextafter(tie, next)), bits + 1);
  }
  EXPECT_EQ(static_cast<double>(Narrow(-1e300)), -INFINITY);
}

TEST(Half, Float16RoundsToNearestEven) { expect_exact_conversions<Float16>(Scalar::f16); }
TEST(Half, BFloat16RoundsToNearestEven) { expect_exact_conversions<BFloat16>(Scalar::bf16); }

}  // namespace
}  // namespace ringlet::cpu
