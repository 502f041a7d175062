// What the tests of registration share.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "ringlet/error.hpp"
#include "ringlet/registration.hpp"
#include "support/devices.hpp"
#include "support/environment.hpp"
#include "support/image_pairs.hpp"

namespace ringlet::testing {

using Results = std::vector<Registration>;

class RegistrationTest : public DeviceTest {
 protected:
  [[nodiscard]] Results run(const AnyView& reference, const AnyView& moved,
                            bool subpixel = true) const {
    return register_batch(reference, moved, {subpixel, {}, device()});
  }
  [[nodiscard]] Results run(const ImagePairs& pairs, bool subpixel = true) const {
    return run(pairs.reference, pairs.moved, subpixel);
  }
  [[nodiscard]] static bool brief() { return GetParam().software || quick_run(); }
  // For tests of how pixels are read, which is the same in both modes. A software driver compiles
  // the whole-pixel kernels far sooner.
  [[nodiscard]] Results read(const AnyView& reference, const AnyView& moved) const {
    return run(reference, moved, !brief());
  }
  // How many pairs to take where a fast device takes `full`.
  [[nodiscard]] static std::int64_t sample(std::int64_t full) { return brief() ? full / 10 : full; }
  // A software driver takes seconds to compile each size's kernel, so it gets only the first `few`.
  template <class Case>
  [[nodiscard]] static std::vector<Case> cases(std::size_t few, std::vector<Case> all) {
    if (brief()) all.resize(few);
    return all;
  }
};

// For tests of the method more than of a device's limits: the software driver once, not twice.
inline std::vector<TestDevice> devices_at_their_own_limits() {
  std::vector<TestDevice> devices = test_devices();
  std::erase_if(devices, [](const TestDevice& device) { return !device.profile.empty(); });
  return devices;
}

// In pixels.
inline double error_of(const Registration& result, const TrueShift& truth) {
  return std::hypot(result.shift.at(0) - truth[0], result.shift.at(1) - truth[1]);
}

inline void expect_found(const Results& results, const std::vector<TrueShift>& shifts,
                         double tolerance) {
  ASSERT_EQ(results.size(), shifts.size());
  for (std::size_t pair = 0; pair < results.size(); ++pair) {
    EXPECT_LE(error_of(results[pair], shifts[pair]), tolerance)
        << "pair " << pair << " gave " << ::testing::PrintToString(results[pair].shift) << " for "
        << ::testing::PrintToString(shifts[pair]);
    EXPECT_TRUE(results[pair].reliable) << "pair " << pair;
  }
}

inline void expect_sane(const Registration& result) {
  for (const float along : result.shift) EXPECT_TRUE(std::isfinite(along));
  EXPECT_GE(result.confidence, 0);
  EXPECT_LE(result.confidence, 1);
}

inline void expect_unreliable(const Results& results) {
  ASSERT_FALSE(results.empty());
  for (const Registration& result : results) {
    expect_sane(result);
    EXPECT_FALSE(result.reliable) << "with confidence " << result.confidence;
  }
}

// A tolerance of 0 asks for equal numbers.
inline void expect_same(const Results& results, const Results& expected, float tolerance = 0) {
  ASSERT_EQ(results.size(), expected.size());
  for (std::size_t pair = 0; pair < results.size(); ++pair) {
    SCOPED_TRACE(::testing::Message() << "pair " << pair);
    ASSERT_EQ(results[pair].shift.size(), expected[pair].shift.size());
    for (std::size_t axis = 0; axis < results[pair].shift.size(); ++axis) {
      EXPECT_NEAR(results[pair].shift[axis], expected[pair].shift[axis], tolerance);
    }
    EXPECT_NEAR(results[pair].confidence, expected[pair].confidence, tolerance);
    EXPECT_EQ(results[pair].reliable, expected[pair].reliable);
  }
}

template <class Call>
void expect_refusal(const Call& call, const std::string& words) {
  try {
    call();
    ADD_FAILURE() << "no error about " << words;
  } catch (const Error& error) {
    EXPECT_NE(std::string(error.what()).find(words), std::string::npos) << error.what();
  }
}

// Each pixel times `gain` plus `offset`, as a T.
template <class T>
Array<T> converted(const Array<float>& images, double gain = 1, double offset = 0) {
  Array<T> result(images.shape());
  std::transform(images.begin(), images.end(), result.begin(),
                 [&](float pixel) { return static_cast<T>(pixel * gain + offset); });
  return result;
}

}  // namespace ringlet::testing
