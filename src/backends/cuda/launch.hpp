// Kernels, and running them.
#pragma once

#include <memory>
#include <vector>

#include "backends/cuda/context.hpp"
#include "runtime/gpu.hpp"

namespace ringlet::backends::cuda {

// Every device that has clusters takes this many workgroups in one.
inline constexpr int portable_cluster = 8;

std::shared_ptr<const runtime::Kernel> compile(std::shared_ptr<const Context> context,
                                               const ir::Kernel& kernel, int code_level);
// `queue` is where `Commands::run` launches.
std::unique_ptr<runtime::Commands> make_commands(std::shared_ptr<const Stream> queue,
                                                 std::vector<runtime::Dispatch> dispatches);
std::unique_ptr<runtime::Lane> make_lane(std::shared_ptr<const Context> context);

}  // namespace ringlet::backends::cuda
