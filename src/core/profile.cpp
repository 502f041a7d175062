#include "core/profile.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/error.hpp"

namespace ringlet {
namespace {

std::vector<std::pair<std::string, DeviceProfile>> known_profiles() {
  const DeviceProfile hopper{.format = CodeFormat::ptx,
                             .max_threads = 1024,
                             .max_shared_bytes = 227 * 1024,
                             .max_groups = std::numeric_limits<std::int32_t>::max(),
                             .max_buffers = 64,
                             .max_binding_bytes = std::numeric_limits<std::int64_t>::max(),
                             .float64 = true,
                             .int64 = true,
                             .shuffle_width = 32,
                             .ballot_width = 32,
                             .forward_progress = true,
                             .max_cluster = 16,
                             .code_level = 90,
                             .compute_units = 132,
                             .registers_per_unit = 65536,
                             .comfortable_registers = 255,
                             .shared_bytes_per_unit = 228 * 1024,
                             .threads_per_unit = 2048,
                             .cache_bytes = std::int64_t{50} << 20};
  DeviceProfile hopper_vulkan = hopper;
  hopper_vulkan.format = CodeFormat::spirv;
  hopper_vulkan.max_shared_bytes = 48 * 1024;
  hopper_vulkan.max_binding_bytes = (std::int64_t{1} << 32) - 512;
  hopper_vulkan.max_buffers = 16;
  hopper_vulkan.int64 = false;
  hopper_vulkan.max_cluster = 1;
  hopper_vulkan.code_level = 0;
  return {{"android-baseline", DeviceProfile{}},
          {"webgpu-default", DeviceProfile{.max_threads = 256, .max_buffers = 8}},
          {"hopper-cuda", hopper},
          {"hopper-vulkan", hopper_vulkan}};
}

}  // namespace

std::vector<std::string> profile_names() {
  std::vector<std::string> names;
  for (const auto& [name, profile] : known_profiles()) names.push_back(name);
  return names;
}

DeviceProfile named_profile(std::string_view name) {
  std::string known;
  for (const auto& [candidate, profile] : known_profiles()) {
    if (candidate == name) return profile;
    known += (known.empty() ? "" : ", ") + candidate;
  }
  fail(ErrorCode::invalid_argument, "there is no profile named '", name, "'. Use one of: ", known);
}

DeviceProfile narrowed(const DeviceProfile& device, const DeviceProfile& limits) {
  DeviceProfile result = device;
  result.max_threads = std::min(device.max_threads, limits.max_threads);
  result.max_shared_bytes = std::min(device.max_shared_bytes, limits.max_shared_bytes);
  result.max_groups = std::min(device.max_groups, limits.max_groups);
  result.max_buffers = std::min(device.max_buffers, limits.max_buffers);
  result.max_binding_bytes = std::min(device.max_binding_bytes, limits.max_binding_bytes);
  result.float64 = device.float64 && limits.float64;
  result.int64 = device.int64 && limits.int64;
  result.shuffle_width = std::min(device.shuffle_width, limits.shuffle_width);
  if (device.ballot_width > limits.ballot_width) result.ballot_width = 0;
  result.forward_progress = device.forward_progress && limits.forward_progress;
  result.max_cluster = std::min(device.max_cluster, limits.max_cluster);
  return result;
}

}  // namespace ringlet
