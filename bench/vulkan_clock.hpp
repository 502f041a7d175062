// Times jobs with the GPU's own timestamps. A host clock would add the cost of each submission,
// which in a virtual machine is a third of a short job. That takes a Vulkan device of the
// benchmark's own.
#pragma once

#include <vulkan/vulkan_core.h>

#include "ringlet/vulkan.hpp"

namespace ringlet::bench {

class VulkanClock {
 public:
  explicit VulkanClock(const DeviceInfo& info);
  VulkanClock(const VulkanClock&) = delete;
  VulkanClock& operator=(const VulkanClock&) = delete;
  ~VulkanClock();

  // All that is made from it must go before this clock does.
  [[nodiscard]] Device adopt() const { return vulkan::adopt(handles_); }
  // The median, after the warm-ups.
  [[nodiscard]] double seconds(const BoundPlan& job) const;

 private:
  void choose_device(const DeviceInfo& info);
  void open_device();

  vulkan::Handles handles_;
  double tick_seconds_ = 0;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  VkQueryPool stamps_ = VK_NULL_HANDLE;
};

}  // namespace ringlet::bench
