#include <gtest/gtest.h>

#include "ringlet/ringlet.hpp"

namespace {

TEST(Readme, ItsCppRuns) {
#include "readme.inc"
  EXPECT_EQ(spectrum.shape(), (ringlet::Shape{480, 321}));
  EXPECT_EQ(smooth.shape(), image.shape());
  EXPECT_EQ(found.shift.size(), 2);
  EXPECT_EQ(field.size(), 19 * 25);
}

}  // namespace
