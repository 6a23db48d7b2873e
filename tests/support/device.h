#pragma once
#include <vulkan/vulkan.h>

#include <functional>

#include "tests/support/tools.h"

namespace hone::test {

struct Dispatch {
  uint32_t workgroups = 1;
  uint32_t result_words = 256;
  std::map<uint32_t, uint32_t> constants = {};  // by id
};

/// Runs shaders on the first Vulkan 1.3 device. Binding 0 is a zeroed storage buffer whose words are returned;
/// binding 1 holds `inputs`, by default 0, 1, 2... The push constants hold the address of binding 0.
class Device {
 public:
  static constexpr uint32_t kMostWords = 1U << 16U;

  /// Throws if there is no device.
  static Device& get();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  /// Whether it is a lavapipe from before Vulkan 1.4. Mesa 22.3 lacks features, and miscompiles some random shaders.
  bool is_old_lavapipe() const;
  bool has_mesh_shaders() const { return draw_meshes_ != nullptr; }
  /// Once for each set of inputs; the results follow one another.
  Binary compute(const Binary& shader, const std::vector<Binary>& inputs = {{}}, const Dispatch& dispatch = {});

  struct Picture {
    Binary pixels;  // four floats each
    Binary results;
    bool operator==(const Picture&) const = default;
  };
  /// Three vertices with no attributes, or one mesh workgroup, onto a square of this size.
  Picture draw(const std::vector<Binary>& stages, uint32_t size = 16);

 private:
  Device();
  ~Device() = default;
  void open();
  VkDeviceMemory allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags properties);
  void make_buffers();
  VkPipelineShaderStageCreateInfo stage(const Binary& code);
  VkRenderPass make_render_pass();
  VkPipeline make_graphics_pipeline(const std::vector<Binary>& stages, VkRenderPass pass, uint32_t size);
  Binary submit(VkPipelineBindPoint point, VkPipeline pipeline, const Binary& inputs, uint32_t result_words,
                const std::function<void()>& record);
  void release(VkPipeline pipeline);

  VkInstance instance_{};
  VkPhysicalDevice physical_{};
  VkDevice device_{};
  VkQueue queue_{};
  VkBuffer buffer_{};
  VkDeviceAddress address_ = 0;
  uint32_t* words_ = nullptr;  // the results, the inputs and the pixels
  VkDescriptorSetLayout set_layout_{};
  VkPipelineLayout layout_{};
  VkDescriptorPool descriptors_{};
  VkDescriptorSet set_{};
  VkCommandPool pool_{};
  VkCommandBuffer commands_{};
  PFN_vkCmdDrawMeshTasksEXT draw_meshes_ = nullptr;
  // Of the pipeline that was made last.
  std::vector<VkShaderModule> modules_;
  bool draws_meshes_ = false;
};

}  // namespace hone::test
