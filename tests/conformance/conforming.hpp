#pragma once

#include "conformance/check.hpp"
#include "support/devices.hpp"

namespace ringlet::conformance {

class ConformanceTest : public testing::DeviceTest {
 protected:
  void expect_conforms(const Case& test) const {
    EXPECT_EQ(check(test, device()).failure, "") << describe(test.spec);
  }

  // Once on host memory and once on buffers.
  void expect_conforms_both_ways(const TransformSpec& spec) const {
    expect_conforms({spec, 1});
    expect_conforms({spec, 2});
  }
};

}  // namespace ringlet::conformance
