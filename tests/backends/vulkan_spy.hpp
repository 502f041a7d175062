// Watches what Ringlet asks of Vulkan and of the heap.
#pragma once

#include <functional>
#include <set>
#include <string>

#include "backends/vulkan/functions.hpp"

namespace ringlet::testing {

// Stands in for vkGetInstanceProcAddr, and passes every call on. For one device at a time.
PFN_vkVoidFunction VKAPI_CALL spying_entry_point(VkInstance instance, const char* name);

struct Activity {
  std::set<std::string> calls;  // Device functions found through `spying_entry_point`.
  int allocations = 0;          // By operator new, outside those calls.
};

// What `action` does on this thread.
Activity activity_of(const std::function<void()>& action);

}  // namespace ringlet::testing
