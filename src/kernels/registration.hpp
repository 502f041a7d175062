#pragma once

#include "kernels/generate.hpp"
#include "plan/registration_pass.hpp"

namespace ringlet::kernels {

GeneratedKernel build(const plan::RegistrationOnChip& kernel, const DeviceProfile& profile);
GeneratedKernel build(const plan::RegistrationSweep& kernel, const DeviceProfile& profile);
GeneratedKernel build(const plan::RegistrationUpdate& kernel, const DeviceProfile& profile);

}  // namespace ringlet::kernels
