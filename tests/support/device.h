#pragma once
#include <vulkan/vulkan.h>

#include <functional>

#include "tests/support/tools.h"

namespace hone::test {

/// Runs shaders on the first Vulkan 1.2 device. Binding 0 is a zeroed storage buffer whose words are returned;
/// binding 1 holds `inputs`, by default 0, 1, 2...
class Device {
 public:
  static constexpr uint32_t kWords = 256;

  /// Null if there is no device.
  static Device* get();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  /// Whether it is a lavapipe from before Vulkan 1.4. Mesa 22.3 is known to miscompile some random shaders.
  bool is_old_lavapipe() const;
  /// One workgroup, once for each set of inputs; the results follow one another.
  Binary compute(const Binary& shader, const std::vector<Binary>& inputs = {{}});
  /// One triangle onto one pixel, with no attachments.
  Binary draw(const Binary& vertex, const Binary& fragment);

 private:
  Device() = default;
  bool open();
  void make_buffers();
  VkPipelineShaderStageCreateInfo stage(VkShaderStageFlagBits kind, const Binary& code);
  Binary submit(VkPipelineBindPoint point, VkPipeline pipeline, const Binary& inputs,
                const std::function<void()>& record);
  void release(VkPipeline pipeline);

  VkInstance instance_{};
  VkPhysicalDevice physical_{};
  VkDevice device_{};
  VkQueue queue_{};
  VkBuffer buffer_{};
  VkDeviceMemory memory_{};
  uint32_t* words_ = nullptr;
  VkDescriptorSetLayout set_layout_{};
  VkPipelineLayout layout_{};
  VkDescriptorPool descriptors_{};
  VkDescriptorSet set_{};
  VkCommandPool pool_{};
  VkCommandBuffer commands_{};
  std::vector<VkShaderModule> modules_;
};

}  // namespace hone::test
