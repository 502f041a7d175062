// Small kernels that between them use every operation, type, storage scalar and control structure.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/profile.hpp"
#include "ir/kernel.hpp"

namespace ringlet::testing {

// The bytes of each bound buffer.
using Memories = std::vector<std::vector<std::byte>>;

struct Sample {
  // Every buffer's element 0 is this far into its memory. An odd number splits narrow words.
  static constexpr int origin_elements = 5;

  ir::Kernel kernel;
  std::uint32_t groups = 1;
  Memories memories;  // Before the launch.
  std::vector<double> parameters;
  // How far a float may be off, as a share of its size or of 1. With none, its bits must match.
  double tolerance = 0;
};

const std::vector<Sample>& samples();
// A device that can run them all.
DeviceProfile generous_profile();

// The kernel's bound buffers, in order.
std::vector<ir::Buffer> bound_buffers_of(const ir::Kernel& kernel);
// Whether `memories` hold what the interpreter leaves. Any NaN matches any other.
::testing::AssertionResult matches_interpreter(const Sample& sample, const Memories& memories);

}  // namespace ringlet::testing
