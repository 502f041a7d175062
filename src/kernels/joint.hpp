// Builds the kernels of plan/joint_pass.hpp.
#pragma once

#include "kernels/generate.hpp"
#include "plan/joint_pass.hpp"

namespace ringlet::kernels {

GeneratedKernel build(const plan::Cluster& cluster, const DeviceProfile& profile);
GeneratedKernel build(const plan::Chain& chain, const DeviceProfile& profile);
GeneratedKernel build(const plan::ClearCounters& clear, const DeviceProfile& profile);

}  // namespace ringlet::kernels
