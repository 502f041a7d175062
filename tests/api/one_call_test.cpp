// The expected values are SciPy's.
#include <gtest/gtest.h>

#include <span>

#include "ringlet/ringlet.hpp"
#include "support/devices.hpp"
#include "support/plans.hpp"

namespace ringlet {
namespace {

using Complex = std::complex<float>;

class OneCall : public testing::DeviceTest {
 protected:
  const Array<float> real{{2, 3}, {2, 3, -1, 4, 7, -5}};
  const std::vector<Complex> mixed{{1, 2}, {-3, 1}, {0.5, -4}};
};
RINGLET_ON_EVERY_DEVICE(OneCall);

template <class T>
void expect_equal(const Array<T>& actual, const Shape& shape,
                  const std::vector<std::complex<double>>& expected) {
  ASSERT_EQ(actual.shape(), shape);
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t index = 0; index < expected.size(); ++index) {
    EXPECT_LT(std::abs(std::complex<double>(actual[index]) - expected[index]), 2e-5)
        << actual[index] << " is not " << expected[index];
  }
}

static_assert(std::same_as<decltype(fft(std::vector<float>())), Array<Complex>>);
static_assert(std::same_as<decltype(irfft(std::vector<Complex>())), Array<float>>);
static_assert(std::same_as<decltype(dct(std::vector<Complex>())), Array<Complex>>);
static_assert(std::same_as<decltype(dst(std::span<const std::uint8_t>())), Array<double>>);

TEST_P(OneCall, FourierAlongOneAxis) {
  expect_equal(fft(mixed, {.device = device()}), {3},
               {{-1.5, -1}, {6.580127, 6.531089}, {-2.080127, 0.4689111}});
  expect_equal(fft(real, {.axis = 0, .norm = Norm::forward, .device = device()}), {2, 3},
               {{3, 0}, {5, 0}, {-3, 0}, {-1, 0}, {-2, 0}, {2, 0}});
  expect_equal(ifft(mixed, {.n = 4, .device = device()}), {4},
               {{-0.375, -0.25}, {-0.125, 0.75}, {1.125, -0.75}, {0.375, 2.25}});
  expect_equal(ifft(mixed, {.n = 2, .norm = Norm::forward, .device = device()}), {2},
               {{-2, 3}, {4, 1}});
  expect_equal(rfft(real, {.norm = Norm::ortho, .device = device()}), {2, 2},
               {{2.309401, 0}, {0.5773503, -2}, {3.464102, 0}, {1.732051, -6}});
  expect_equal(irfft(mixed, {.device = device()}), {4}, {-1.125, -0.375, 1.875, 0.625});
  expect_equal(irfft(mixed, {.n = 5, .device = device()}), {5},
               {-0.8, 0.22741, -0.5241807, 2.989428, -0.8926576});
  expect_equal(irfft(real, {.device = device()}), {2, 4},
               {1.75, 0.75, -1.25, 0.75, 3.25, 2.25, -3.75, 2.25});
}

TEST_P(OneCall, FourierAlongSeveralAxes) {
  expect_equal(fft2(real, {.device = device()}), {2, 3},
               {{10, 0}, {4, -13.85641}, {4, 13.85641}, {-2, 0}, {-2, 6.928203}, {-2, -6.928203}});
  expect_equal(ifft2(real, {.s = {2, 2}, .device = device()}), {2, 2},
               {{4, 0}, {-1, 0}, {-1.5, 0}, {0.5, 0}});
  expect_equal(rfft2(real, {.axes = {1, 0}, .device = device()}), {2, 3},
               {{10, 0}, {4, -13.85641}, {4, 13.85641}, {-2, 0}, {-2, 6.928203}, {-2, -6.928203}});
  expect_equal(irfft2(real, {.device = device()}), {2, 4},
               {2.5, 1.5, -2.5, 1.5, -0.75, -0.75, 1.25, -0.75});
  expect_equal(fftn(real, {.s = {2}, .device = device()}), {2, 2},
               {{5, 0}, {-1, 0}, {11, 0}, {-3, 0}});
  expect_equal(ifftn(mixed, {.norm = Norm::ortho, .device = device()}), {3},
               {{-0.8660254, -0.5773503}, {-1.200962, 0.2707259}, {3.799038, 3.770726}});
  expect_equal(rfftn(real, {.device = device()}), {2, 2},
               {{10, 0}, {4, -13.85641}, {-2, 0}, {-2, 6.928203}});
  expect_equal(irfftn(real, {.s = {2, 3}, .device = device()}), {2, 3},
               {4.333333, -0.6666667, -0.6666667, -1.666667, 0.3333333, 0.3333333});
}

TEST_P(OneCall, CosineAndSine) {
  expect_equal(dct(real, {.device = device()}), {2, 3}, {8, 5.196152, -5, 12, 15.58846, -15});
  expect_equal(dct(mixed, {.type = 1, .norm = Norm::ortho, .device = device()}), {3},
               {{-1.37132, -0.2928932}, {0.3535534, 4.242641}, {2.87132, -1.707107}});
  expect_equal(idct(real, {.norm = Norm::ortho, .orthogonalize = false, .device = device()}),
               {2, 3}, {2.529569, 1.632993, -1.713072, 4.541499, 5.715476, -5.357996});
  expect_equal(idct(real, {.type = 1, .axis = 0, .device = device()}), {2, 3},
               {3, 5, -3, -1, -2, 2});
  expect_equal(dst(real, {.type = 4, .n = 2, .device = device()}), {2, 2},
               {7.074011, 1.399418, 15.99578, 2.033468});
  expect_equal(idst(mixed, {.type = 1, .device = device()}), {3},
               {{-0.484835, -0.1035534}, {0.125, 1.5}, {1.015165, -0.6035534}});
  expect_equal(dctn(real, {.type = 3, .norm = Norm::forward, .device = device()}), {2, 3},
               {0.913682, 0.9916246, -0.9481998, -0.3973359, -0.6582912, 0.5985204});
  expect_equal(idctn(real, {.norm = Norm::ortho, .device = device()}), {2, 3},
               {5.717439, 5.913591, -4.282561, -1.661796, -3.125898, 2.338204});
  expect_equal(dstn(real, {.norm = Norm::ortho, .device = device()}), {2, 3},
               {5.773503, 6, -4.082483, -1.732051, -3, 2.44949});
  expect_equal(idstn(real, {.type = 3, .s = {2}, .device = device()}), {2, 2},
               {1.767767, -0.5, 3.889087, -1.5});
}

TEST_P(OneCall, ViewsMayRunBackwardOrRepeat) {
  expect_equal(rfft(View(&real(1, 2), {2, 3}, {-3, -1}), {.device = device()}), {2, 2},
               {{6, 0}, {-10.5, -2.598076}, {4, 0}, {-3.5, -0.8660254}});
  expect_equal(rfft2(View(real.data(), {2, 3}, {0, 1}), {.device = device()}), {2, 2},
               {{8, 0}, {2, -6.928203}, {0, 0}, {0, 0}});
  expect_equal(irfft(View(&real(0, 2), {3}, {-1}), {.device = device()}), {4},
               {1.75, -0.75, -1.25, -0.75});
}

TEST_P(OneCall, IntegersBecomeFloat64) {
  const std::vector<std::uint8_t> bytes{200, 1, 255, 7};
  const std::vector<std::uint16_t> words{60000, 300};
  if (!device().info().float64) {
    EXPECT_TRUE(testing::throws(ErrorCode::unsupported, {"input", "no float64", "float32"},
                                [&] { fft(bytes, {.device = device()}); }));
    return;
  }
  expect_equal(fft(View(&bytes[2], {2}, {-2}), {.device = device()}), {2}, {455, 55});
  expect_equal(irfft(words, {.device = device()}), {2}, {30150, 29850});
}

TEST_P(OneCall, AnEmptyBatchGivesAnEmptyResult) {
  EXPECT_EQ(rfft(Array<float>({0, 2, 16}), {.device = device()}).shape(), (Shape{0, 2, 9}));
  const Array<float> none({0, 2, 3});
  EXPECT_TRUE(register_batch(real, none, {.device = device()}).empty());
}

TEST_P(OneCall, CallsThatDifferInOneOptionDoNotShareAPlan) {
  const std::vector<float> point{1};
  EXPECT_NEAR(dct(point, {.device = device()})[0], 2, 1e-6);
  EXPECT_NEAR(dct(point, {.orthogonalize = true, .device = device()})[0], std::sqrt(2), 1e-6);
  EXPECT_NEAR(dct(point, {.type = 3, .device = device()})[0], 1, 1e-6);
  EXPECT_NEAR(dct(point, {.norm = Norm::forward, .device = device()})[0], 1, 1e-6);
  EXPECT_NEAR(idct(point, {.device = device()})[0], 0.5, 1e-6);
}

TEST_P(OneCall, BadCallsAreRefused) {
  EXPECT_TRUE(testing::refuses({"axis -2"}, [&] { fft2(mixed, {.device = device()}); }));
  EXPECT_TRUE(testing::refuses({"at least 1"}, [&] { fft(mixed, {.n = 0, .device = device()}); }));
  EXPECT_TRUE(testing::refuses(
      {"input", "null"}, [&] { fft(View<const float>(nullptr, {4}), {.device = device()}); }));
}

}  // namespace
}  // namespace ringlet
