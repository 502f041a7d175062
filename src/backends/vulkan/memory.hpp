// Buffers, and copies between them.
#pragma once

#include <bit>
#include <memory>

#include "backends/vulkan/context.hpp"
#include "runtime/gpu.hpp"

namespace ringlet::backends::vulkan {

// Kernels reach narrow scalars through words, so buffers and bindings span whole ones.
inline constexpr std::int64_t word_bytes = 4;

enum class Purpose { device, staging };

inline VkBuffer buffer_of(const runtime::Memory& memory) {
  return std::bit_cast<VkBuffer>(memory.handle);
}

std::shared_ptr<runtime::Memory> allocate(std::shared_ptr<Context> context, std::int64_t bytes,
                                          Purpose purpose);
std::unique_ptr<runtime::Lane> make_lane(std::shared_ptr<Context> context);

}  // namespace ringlet::backends::vulkan
