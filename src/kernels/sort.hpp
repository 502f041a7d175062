#pragma once

#include "kernels/generate.hpp"
#include "plan/sort_pass.hpp"

namespace ringlet::kernels {

GeneratedKernel build(const plan::SortPass& pass, const DeviceProfile& profile);

}  // namespace ringlet::kernels
