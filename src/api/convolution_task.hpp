// The door for convolutions: pure functions from a specification to a sequence of transforms.
#pragma once

#include <cstddef>
#include <vector>

#include "api/task.hpp"
#include "ringlet/convolution.hpp"

namespace ringlet::detail {

// `factors`, if given, are what the kernel argument would hold, and take its place. The kernel's
// form is then prepared or spectrum.
Task convolution_task(const ConvolutionSpec& spec, const std::vector<std::byte>* factors = nullptr);
// What `plan_kernel` does.
Task kernel_task(const ConvolutionSpec& spec);

}  // namespace ringlet::detail
