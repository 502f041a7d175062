/** Runs plans on your own Vulkan device, buffers and command buffers, from C. vulkan.hpp gives the
 * rules for the queue, the buffers' usages and the barriers. */
#ifndef RINGLET_VULKAN_H
#define RINGLET_VULKAN_H

#include <vulkan/vulkan_core.h>

#include "ringlet/ringlet.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ringlet_vulkan_handles {
  size_t size;
  VkInstance instance;
  VkPhysicalDevice physical_device;
  VkDevice device;
  VkQueue queue;
  uint32_t queue_family;
  const VkPhysicalDeviceFeatures* features;         /**< Those that you enabled. NULL means none. */
  PFN_vkGetInstanceProcAddr get_instance_proc_addr; /**< NULL means the system's loader. */
} ringlet_vulkan_handles;

ringlet_status ringlet_vulkan_adopt(const ringlet_vulkan_handles* handles,
                                    const ringlet_device_options* options, ringlet_device** device);
ringlet_status ringlet_vulkan_wrap(const ringlet_device* device, VkBuffer memory,
                                   VkDeviceSize offset, VkDeviceSize bytes,
                                   ringlet_buffer** buffer);
ringlet_status ringlet_vulkan_range_of(const ringlet_buffer* buffer, VkDescriptorBufferInfo* range);
ringlet_status ringlet_vulkan_record(const ringlet_bound_plan* bound, VkCommandBuffer commands);

#ifdef __cplusplus
}
#endif

#endif
