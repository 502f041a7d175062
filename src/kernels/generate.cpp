#include "kernels/generate.hpp"

#include "kernels/joint.hpp"
#include "kernels/registration.hpp"
#include "kernels/sort.hpp"
#include "kernels/sweep.hpp"
#include "plan/pass.hpp"

namespace ringlet::kernels {

GeneratedKernel generate(const plan::Pass& pass, const DeviceProfile& profile) {
  return std::visit([&](const auto& kernel) { return build(kernel, profile); }, pass.kernel);
}

}  // namespace ringlet::kernels
