#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <set>

#include "core/numbers.hpp"
#include "core/profile.hpp"
#include "core/roots.hpp"
#include "ringlet/error.hpp"

namespace ringlet {
namespace {

using Integers = std::vector<std::int64_t>;

TEST(Numbers, Factors) {
  EXPECT_EQ(prime_factors(1), Integers{});
  EXPECT_EQ(prime_factors(360), (Integers{2, 2, 2, 3, 3, 5}));
  EXPECT_EQ(prime_factors(4294967297), (Integers{641, 6700417}));
  EXPECT_EQ(largest_prime_factor(1), 1);
  EXPECT_EQ(largest_prime_factor(6140), 307);
  EXPECT_EQ(divisors(1), Integers{1});
  EXPECT_EQ(divisors(36), (Integers{1, 2, 3, 4, 6, 9, 12, 18, 36}));
  EXPECT_EQ(divide_up(9, 4), 3);
  EXPECT_EQ(round_up(8, 4), 8);
}

TEST(Numbers, NextSmoothAgreesWithCounting) {
  for (const int largest : {2, 3, 5, 7, 11, 13}) {
    std::int64_t expected = 1;
    for (std::int64_t n = 0; n < 3000; ++n) {
      while (expected < n || largest_prime_factor(expected) > largest) ++expected;
      ASSERT_EQ(next_smooth(n, largest), expected) << n << " by " << largest;
    }
  }
}

TEST(Numbers, MultipliesBeyondSixtyFourBits) {
  const std::int64_t modulus = (std::int64_t{1} << 61) - 1;
  EXPECT_EQ(multiply_mod(modulus - 2, modulus - 3, modulus), 6);
  EXPECT_EQ(multiply_mod(7, 9, 10), 3);
}

TEST(Numbers, PrimitiveRootsReachEveryResidue) {
  EXPECT_EQ(primitive_root(41), 6);
  for (const std::int64_t prime : {2, 3, 7, 191, 409, 65537}) {
    const std::int64_t root = primitive_root(prime);
    std::set<std::int64_t> seen;
    for (std::int64_t power = 1; seen.insert(power).second;) power = power * root % prime;
    EXPECT_EQ(std::ssize(seen), prime - 1);
  }
}

TEST(Roots, AgreeWithTheLibraryAndAreSymmetric) {
  for (const std::int64_t n : {1, 3, 12, 1001}) {
    for (std::int64_t k = -n; k <= n; ++k) {
      const long double angle = -2 * std::numbers::pi_v<long double> * k / n;
      const Root root = unit_root(k, n);
      ASSERT_LT(std::hypot(root.real - std::cos(angle), root.imag - std::sin(angle)), 2e-18);
      ASSERT_EQ(root.real, unit_root(-k, n).real);
      ASSERT_EQ(root.imag, -unit_root(-k, n).imag);
    }
  }
  static_assert(unit_root(1, 4).real == 0 && unit_root(1, 4).imag == -1);
}

TEST(Profiles, AnUnknownNameIsRefusedWithTheKnownOnes) {
  try {
    named_profile("toaster");
    FAIL() << "accepted";
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::invalid_argument);
    for (const std::string& name : profile_names()) {
      EXPECT_NE(std::string(error.what()).find(name), std::string::npos);
    }
  }
}

TEST(Profiles, NarrowingOnlyLowersLimits) {
  const DeviceProfile large = named_profile("hopper-cuda");
  const DeviceProfile small = named_profile("android-baseline");
  const DeviceProfile result = narrowed(large, small);
  EXPECT_EQ(result.format, CodeFormat::ptx);
  EXPECT_EQ(result.max_threads, 128);
  EXPECT_EQ(result.max_shared_bytes, 16384);
  EXPECT_FALSE(result.float64);
  EXPECT_EQ(narrowed(small, large), small);
}

}  // namespace
}  // namespace ringlet
