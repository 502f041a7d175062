// Kernels, and running them.
#pragma once

#include <memory>
#include <vector>

#include "backends/vulkan/context.hpp"
#include "runtime/gpu.hpp"

namespace ringlet::backends::vulkan {

std::shared_ptr<const runtime::Kernel> compile(std::shared_ptr<Context> context,
                                               const ir::Kernel& kernel);
std::unique_ptr<runtime::Commands> make_commands(std::shared_ptr<Context> context,
                                                 std::vector<runtime::Dispatch> dispatches);

}  // namespace ringlet::backends::vulkan
