// Stands for an application that already uses Vulkan: a device, one mapped buffer and one command
// buffer. Nothing here is particular to Ringlet.
#pragma once

#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

// The loader's function of that name. An application that links the loader calls it directly.
#define VULKAN(name) reinterpret_cast<PFN_##name>(example::loader_function(#name))

namespace example {

struct NoVulkan : std::runtime_error {
  NoVulkan() : std::runtime_error("this machine has no Vulkan device") {}
};

inline void* loader_function(const char* name) {
  static void* const loader = dlopen("libvulkan.so.1", RTLD_NOW);
  if (loader == nullptr) throw NoVulkan();
  return dlsym(loader, name);
}

inline void check(VkResult result) {
  if (result != VK_SUCCESS) throw std::runtime_error("Vulkan error " + std::to_string(result));
}

class Application {
 public:
  explicit Application(VkDeviceSize bytes) {
    open_device();
    create_buffer(bytes);
    const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0,
                                       family};
    check(VULKAN(vkCreateCommandPool)(device, &pool, nullptr, &pool_));
    const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                          pool_, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    check(VULKAN(vkAllocateCommandBuffers)(device, &one, &commands));
  }
  Application(const Application&) = delete;
  Application& operator=(const Application&) = delete;

  void close() const {
    VULKAN(vkDestroyCommandPool)(device, pool_, nullptr);
    VULKAN(vkDestroyBuffer)(device, buffer, nullptr);
    VULKAN(vkFreeMemory)(device, memory_, nullptr);
    VULKAN(vkDestroyDevice)(device, nullptr);
    VULKAN(vkDestroyInstance)(instance, nullptr);
  }

  void submit_and_wait() const {
    const VkSubmitInfo submission{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                  .commandBufferCount = 1,
                                  .pCommandBuffers = &commands};
    check(VULKAN(vkQueueSubmit)(queue, 1, &submission, VK_NULL_HANDLE));
    check(VULKAN(vkQueueWaitIdle)(queue));
  }

  VkInstance instance = VK_NULL_HANDLE;
  VkPhysicalDevice physical_device = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  std::uint32_t family = 0;
  VkBuffer buffer = VK_NULL_HANDLE;
  void* mapped = nullptr;
  VkCommandBuffer commands = VK_NULL_HANDLE;

 private:
  void open_device() {
    const VkApplicationInfo about{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                  .apiVersion = VK_API_VERSION_1_1};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pApplicationInfo = &about};
    if (VULKAN(vkCreateInstance)(&info, nullptr, &instance) != VK_SUCCESS) throw NoVulkan();
    std::uint32_t count = 1;
    if (VULKAN(vkEnumeratePhysicalDevices)(instance, &count, &physical_device) < 0 || count == 0) {
      throw NoVulkan();
    }
    VULKAN(vkGetPhysicalDeviceQueueFamilyProperties)(physical_device, &count, nullptr);
    std::vector<VkQueueFamilyProperties> families(count);
    VULKAN(vkGetPhysicalDeviceQueueFamilyProperties)(physical_device, &count, families.data());
    while ((families.at(family).queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) ++family;
    const float priority = 1;
    const VkDeviceQueueCreateInfo queues{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family, 1, &priority};
    const VkDeviceCreateInfo wanted{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, nullptr, 0, 1, &queues};
    check(VULKAN(vkCreateDevice)(physical_device, &wanted, nullptr, &device));
    VULKAN(vkGetDeviceQueue)(device, family, 0, &queue);
  }

  void create_buffer(VkDeviceSize bytes) {
    const VkBufferCreateInfo info{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, bytes,
                                  VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    check(VULKAN(vkCreateBuffer)(device, &info, nullptr, &buffer));
    VkMemoryRequirements needs;
    VULKAN(vkGetBufferMemoryRequirements)(device, buffer, &needs);
    VkPhysicalDeviceMemoryProperties offered;
    VULKAN(vkGetPhysicalDeviceMemoryProperties)(physical_device, &offered);
    // Vulkan promises every such buffer a type that the host can map.
    constexpr VkMemoryPropertyFlags mappable =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    std::uint32_t type = 0;
    while ((needs.memoryTypeBits >> type & 1) == 0 ||
           (offered.memoryTypes[type].propertyFlags & mappable) != mappable) {
      ++type;
    }
    const VkMemoryAllocateInfo wanted{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
                                      type};
    check(VULKAN(vkAllocateMemory)(device, &wanted, nullptr, &memory_));
    check(VULKAN(vkBindBufferMemory)(device, buffer, memory_, 0));
    check(VULKAN(vkMapMemory)(device, memory_, 0, bytes, 0, &mapped));
  }

  VkDeviceMemory memory_ = VK_NULL_HANDLE;
  VkCommandPool pool_ = VK_NULL_HANDLE;
};

}  // namespace example
