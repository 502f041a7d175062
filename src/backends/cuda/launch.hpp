// Kernels, and running them.
#pragma once

#include <memory>
#include <vector>

#include "backends/cuda/context.hpp"
#include "runtime/gpu.hpp"

namespace ringlet::backends::cuda {

// Every device that has clusters takes this many workgroups in one.
inline constexpr int portable_cluster = 8;

// Gives the kernel's machine code, with all else that `load` needs.
std::string compile(const Context& context, const ir::Kernel& kernel, int code_level);
std::shared_ptr<const runtime::Kernel> load(std::shared_ptr<const Context> context,
                                            std::string_view image);
// `queue` is where `Commands::run` launches.
std::unique_ptr<runtime::Commands> make_commands(std::shared_ptr<const Stream> queue,
                                                 std::vector<runtime::Dispatch> dispatches);
std::unique_ptr<runtime::Lane> make_lane(std::shared_ptr<const Context> context);

}  // namespace ringlet::backends::cuda
