// Kernels, and running them.
#pragma once

#include <memory>
#include <vector>

#include "backends/vulkan/context.hpp"
#include "runtime/gpu.hpp"

namespace ringlet::backends::vulkan {

std::shared_ptr<const runtime::Kernel> compile(const std::shared_ptr<Context>& context,
                                               const ir::Kernel& kernel, std::string& image);
std::shared_ptr<const runtime::Kernel> restore(const std::shared_ptr<Context>& context,
                                               std::string_view image);
std::unique_ptr<runtime::Commands> make_commands(std::shared_ptr<Context> context,
                                                 std::vector<runtime::Dispatch> dispatches);

}  // namespace ringlet::backends::vulkan
