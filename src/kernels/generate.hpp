#pragma once

#include <cstddef>
#include <vector>

#include "ir/kernel.hpp"
#include "plan/schedule.hpp"

namespace ringlet::kernels {

struct GeneratedKernel {
  ir::Kernel kernel;
  // The contents of the kernel's last bound buffer. If empty, the kernel has no such buffer.
  std::vector<std::byte> table;
};

// A pure function, safe on many threads at once.
GeneratedKernel generate(const plan::Pass& pass, const DeviceProfile& profile);

}  // namespace ringlet::kernels
