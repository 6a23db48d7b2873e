#include "tests/support/device.h"

#include <array>
#include <numeric>

namespace hone::test {
namespace {

void check(VkResult result) {
  if (result != VK_SUCCESS) throw std::runtime_error("Vulkan error " + std::to_string(result));
}

template <class Info>
Info info(VkStructureType type) {
  Info made{};
  made.sType = type;
  return made;
}

}  // namespace

Device* Device::get() {
  // Never destroyed: at exit, the driver may be gone first.
  static Device* const kDevice = [] {
    std::unique_ptr<Device> device(new Device());
    return device->open() ? device.release() : nullptr;
  }();
  return kDevice;
}

Device::~Device() {
  if (instance_ != nullptr) vkDestroyInstance(instance_, nullptr);
}

bool Device::is_old_lavapipe() const {
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(physical_, &properties);
  return properties.vendorID == VK_VENDOR_ID_MESA && properties.apiVersion < VK_MAKE_API_VERSION(0, 1, 4, 0);
}

bool Device::open() {
  auto application = info<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
  application.apiVersion = VK_API_VERSION_1_2;
  auto instance = info<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
  instance.pApplicationInfo = &application;
  if (vkCreateInstance(&instance, nullptr, &instance_) != VK_SUCCESS) return false;
  uint32_t count = 1;
  if (vkEnumeratePhysicalDevices(instance_, &count, &physical_) < 0 || count == 0) return false;

  // Every feature that the device has.
  auto newer = info<VkPhysicalDeviceVulkan12Features>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  auto features = info<VkPhysicalDeviceFeatures2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
  features.pNext = &newer;
  vkGetPhysicalDeviceFeatures2(physical_, &features);
  const float priority = 1;
  auto queue = info<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
  queue.queueCount = 1;
  queue.pQueuePriorities = &priority;
  auto device = info<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
  device.pNext = &features;
  device.queueCreateInfoCount = 1;
  device.pQueueCreateInfos = &queue;
  check(vkCreateDevice(physical_, &device, nullptr, &device_));
  vkGetDeviceQueue(device_, 0, 0, &queue_);

  auto pool = info<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
  pool.flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT;
  check(vkCreateCommandPool(device_, &pool, nullptr, &pool_));
  auto commands = info<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
  commands.commandPool = pool_;
  commands.commandBufferCount = 1;
  check(vkAllocateCommandBuffers(device_, &commands, &commands_));
  make_buffers();
  return true;
}

// Both bindings are halves of one buffer.
void Device::make_buffers() {
  constexpr VkDeviceSize kBytes = VkDeviceSize{kWords} * 4;
  auto buffer = info<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
  buffer.size = 2 * kBytes;
  buffer.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
  check(vkCreateBuffer(device_, &buffer, nullptr, &buffer_));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device_, buffer_, &needs);
  VkPhysicalDeviceMemoryProperties kinds;
  vkGetPhysicalDeviceMemoryProperties(physical_, &kinds);
  constexpr VkMemoryPropertyFlags kShared = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  auto memory = info<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO);
  memory.allocationSize = needs.size;
  uint32_t& kind = memory.memoryTypeIndex;
  while ((needs.memoryTypeBits >> kind & 1U) == 0 || (kinds.memoryTypes[kind].propertyFlags & kShared) != kShared)
    ++kind;
  check(vkAllocateMemory(device_, &memory, nullptr, &memory_));
  check(vkBindBufferMemory(device_, buffer_, memory_, 0));
  check(vkMapMemory(device_, memory_, 0, VK_WHOLE_SIZE, 0, reinterpret_cast<void**>(&words_)));

  constexpr VkDescriptorType kStorage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  const std::array<VkDescriptorSetLayoutBinding, 2> bindings = {
      {{0, kStorage, 1, VK_SHADER_STAGE_ALL, nullptr}, {1, kStorage, 1, VK_SHADER_STAGE_ALL, nullptr}}};
  auto set_layout = info<VkDescriptorSetLayoutCreateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO);
  set_layout.bindingCount = 2;
  set_layout.pBindings = bindings.data();
  check(vkCreateDescriptorSetLayout(device_, &set_layout, nullptr, &set_layout_));
  auto layout = info<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
  layout.setLayoutCount = 1;
  layout.pSetLayouts = &set_layout_;
  check(vkCreatePipelineLayout(device_, &layout, nullptr, &layout_));

  const VkDescriptorPoolSize size{kStorage, 2};
  auto pool = info<VkDescriptorPoolCreateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO);
  pool.maxSets = pool.poolSizeCount = 1;
  pool.pPoolSizes = &size;
  check(vkCreateDescriptorPool(device_, &pool, nullptr, &descriptors_));
  auto set = info<VkDescriptorSetAllocateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO);
  set.descriptorPool = descriptors_;
  set.descriptorSetCount = 1;
  set.pSetLayouts = &set_layout_;
  check(vkAllocateDescriptorSets(device_, &set, &set_));
  const std::array<VkDescriptorBufferInfo, 2> halves = {{{buffer_, 0, kBytes}, {buffer_, kBytes, kBytes}}};
  auto write = info<VkWriteDescriptorSet>(VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET);
  write.dstSet = set_;
  write.descriptorCount = 2;
  write.descriptorType = kStorage;
  write.pBufferInfo = halves.data();
  vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
}

VkPipelineShaderStageCreateInfo Device::stage(VkShaderStageFlagBits kind, const Binary& code) {
  auto source = info<VkShaderModuleCreateInfo>(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  source.codeSize = code.size() * 4;
  source.pCode = code.data();
  check(vkCreateShaderModule(device_, &source, nullptr, &modules_.emplace_back()));
  auto made = info<VkPipelineShaderStageCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO);
  made.stage = kind;
  made.module = modules_.back();
  made.pName = "main";
  return made;
}

Binary Device::submit(VkPipelineBindPoint point, VkPipeline pipeline, const Binary& inputs,
                      const std::function<void()>& record) {
  std::fill_n(words_, kWords, 0);
  std::iota(words_ + kWords, words_ + 2 * kWords, 0);
  std::copy(inputs.begin(), inputs.end(), words_ + kWords);
  const auto begin = info<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
  check(vkBeginCommandBuffer(commands_, &begin));
  vkCmdBindPipeline(commands_, point, pipeline);
  vkCmdBindDescriptorSets(commands_, point, layout_, 0, 1, &set_, 0, nullptr);
  record();
  const VkMemoryBarrier to_host{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_SHADER_WRITE_BIT,
                                VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0,
                       nullptr, 0, nullptr);
  check(vkEndCommandBuffer(commands_));
  auto work = info<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
  work.commandBufferCount = 1;
  work.pCommandBuffers = &commands_;
  check(vkQueueSubmit(queue_, 1, &work, VK_NULL_HANDLE));
  check(vkQueueWaitIdle(queue_));
  return {words_, words_ + kWords};
}

void Device::release(VkPipeline pipeline) {
  vkDestroyPipeline(device_, pipeline, nullptr);
  for (VkShaderModule shader : modules_) vkDestroyShaderModule(device_, shader, nullptr);
  modules_.clear();
}

Binary Device::compute(const Binary& shader, const std::vector<Binary>& inputs) {
  auto recipe = info<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
  recipe.stage = stage(VK_SHADER_STAGE_COMPUTE_BIT, shader);
  recipe.layout = layout_;
  VkPipeline pipeline{};
  check(vkCreateComputePipelines(device_, VK_NULL_HANDLE, 1, &recipe, nullptr, &pipeline));
  Binary results;
  for (const Binary& words : inputs) {
    const Binary more =
        submit(VK_PIPELINE_BIND_POINT_COMPUTE, pipeline, words, [&] { vkCmdDispatch(commands_, 1, 1, 1); });
    results.insert(results.end(), more.begin(), more.end());
  }
  release(pipeline);
  return results;
}

Binary Device::draw(const Binary& vertex, const Binary& fragment) {
  const VkSubpassDescription subpass{};
  auto pass_recipe = info<VkRenderPassCreateInfo>(VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO);
  pass_recipe.subpassCount = 1;
  pass_recipe.pSubpasses = &subpass;
  auto pass = info<VkRenderPassBeginInfo>(VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO);
  pass.renderArea.extent = {1, 1};
  check(vkCreateRenderPass(device_, &pass_recipe, nullptr, &pass.renderPass));
  auto target = info<VkFramebufferCreateInfo>(VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO);
  target.renderPass = pass.renderPass;
  target.width = target.height = target.layers = 1;
  check(vkCreateFramebuffer(device_, &target, nullptr, &pass.framebuffer));

  const std::array stages = {stage(VK_SHADER_STAGE_VERTEX_BIT, vertex), stage(VK_SHADER_STAGE_FRAGMENT_BIT, fragment)};
  const auto input =
      info<VkPipelineVertexInputStateCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO);
  auto assembly =
      info<VkPipelineInputAssemblyStateCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO);
  assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
  const VkViewport pixel{0, 0, 1, 1, 0, 1};
  auto viewport = info<VkPipelineViewportStateCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO);
  viewport.viewportCount = viewport.scissorCount = 1;
  viewport.pViewports = &pixel;
  viewport.pScissors = &pass.renderArea;
  auto raster =
      info<VkPipelineRasterizationStateCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO);
  raster.lineWidth = 1;
  auto samples = info<VkPipelineMultisampleStateCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO);
  samples.rasterizationSamples = VK_SAMPLE_COUNT_1_BIT;
  auto recipe = info<VkGraphicsPipelineCreateInfo>(VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO);
  recipe.stageCount = 2;
  recipe.pStages = stages.data();
  recipe.pVertexInputState = &input;
  recipe.pInputAssemblyState = &assembly;
  recipe.pViewportState = &viewport;
  recipe.pRasterizationState = &raster;
  recipe.pMultisampleState = &samples;
  recipe.layout = layout_;
  recipe.renderPass = pass.renderPass;
  VkPipeline pipeline{};
  check(vkCreateGraphicsPipelines(device_, VK_NULL_HANDLE, 1, &recipe, nullptr, &pipeline));

  Binary results = submit(VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline, {}, [&] {
    vkCmdBeginRenderPass(commands_, &pass, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdDraw(commands_, 3, 1, 0, 0);
    vkCmdEndRenderPass(commands_);
  });
  release(pipeline);
  vkDestroyFramebuffer(device_, pass.framebuffer, nullptr);
  vkDestroyRenderPass(device_, pass.renderPass, nullptr);
  return results;
}

}  // namespace hone::test
