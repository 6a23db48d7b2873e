#include "tests/support/device.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "frontend/lift.h"
#include "tests/support/vulkan_calls.h"

namespace hone::test {

Device& Device::get() {
  static auto* const kDevice = new Device();  // never destroyed: at exit, the driver may be gone first
  return *kDevice;
}

bool Device::is_old_lavapipe() const {
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(physical_, &properties);
  return properties.vendorID == VK_VENDOR_ID_MESA && properties.apiVersion < VK_MAKE_API_VERSION(0, 1, 4, 0);
}

Device::Device() {
  // What the environment says already is kept, so that VK_ICD_FILENAMES can name another driver.
#ifdef HONE_VULKAN_DRIVER
  setenv("VK_ICD_FILENAMES", HONE_VULKAN_DRIVER, 0);
#endif
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 0);
  setenv("GALLIVM_PERF", "nopt", 0);  // each shader runs for microseconds, so LLVM's passes would be all the cost
  auto application = info<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
  application.apiVersion = VK_API_VERSION_1_3;
  auto instance = info<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
  instance.pApplicationInfo = &application;
  uint32_t count = 1;
  if (vkCreateInstance(&instance, nullptr, &instance_) != VK_SUCCESS ||
      vkEnumeratePhysicalDevices(instance_, &count, &physical_) < 0 || count == 0)
    throw std::runtime_error("there is no Vulkan device; ./dev installs lavapipe");
  open();
  make_buffers();
}

void Device::open() {
  uint32_t count = 0;
  vkEnumerateDeviceExtensionProperties(physical_, nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> offered(count);
  vkEnumerateDeviceExtensionProperties(physical_, nullptr, &count, offered.data());
  std::vector<const char*> extensions;
  bool has_meshes = false;
  for (const VkExtensionProperties& extension : offered) {
    const std::string_view name = extension.extensionName;
    has_meshes |= name == VK_EXT_MESH_SHADER_EXTENSION_NAME;
    if (name == VK_EXT_MESH_SHADER_EXTENSION_NAME || name.starts_with("VK_KHR_shader_"))
      extensions.push_back(name.data());
  }

  // Every core feature that the device has.
  auto meshes = info<VkPhysicalDeviceMeshShaderFeaturesEXT>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT);
  auto v13 = info<VkPhysicalDeviceVulkan13Features>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                                    has_meshes ? &meshes : nullptr);
  auto v12 = info<VkPhysicalDeviceVulkan12Features>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &v13);
  auto v11 = info<VkPhysicalDeviceVulkan11Features>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &v12);
  auto features = info<VkPhysicalDeviceFeatures2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v11);
  vkGetPhysicalDeviceFeatures2(physical_, &features);
  const float priority = 1;
  auto queue = info<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
  queue.queueCount = 1;
  queue.pQueuePriorities = &priority;
  auto device = info<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
  device.pNext = &features;
  device.enabledExtensionCount = static_cast<uint32_t>(extensions.size());
  device.ppEnabledExtensionNames = extensions.data();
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
  if (has_meshes)
    draw_meshes_ = reinterpret_cast<PFN_vkCmdDrawMeshTasksEXT>(vkGetDeviceProcAddr(device_, "vkCmdDrawMeshTasksEXT"));
}

VkDeviceMemory Device::allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags properties) {
  VkPhysicalDeviceMemoryProperties kinds;
  vkGetPhysicalDeviceMemoryProperties(physical_, &kinds);
  auto flags = info<VkMemoryAllocateFlagsInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
  flags.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
  auto recipe = info<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags);
  recipe.allocationSize = needs.size;
  uint32_t& kind = recipe.memoryTypeIndex;
  while ((needs.memoryTypeBits >> kind & 1U) == 0 || (kinds.memoryTypes[kind].propertyFlags & properties) != properties)
    ++kind;
  VkDeviceMemory memory{};
  check(vkAllocateMemory(device_, &recipe, nullptr, &memory));
  return memory;
}

// Both bindings are parts of one buffer.
void Device::make_buffers() {
  constexpr VkDeviceSize kBytes = VkDeviceSize{kMostWords} * 4;
  auto buffer = info<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
  buffer.size = 3 * kBytes;
  buffer.usage =
      VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  check(vkCreateBuffer(device_, &buffer, nullptr, &buffer_));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device_, buffer_, &needs);
  VkDeviceMemory memory = allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  check(vkBindBufferMemory(device_, buffer_, memory, 0));
  check(vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, reinterpret_cast<void**>(&words_)));
  auto address = info<VkBufferDeviceAddressInfo>(VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO);
  address.buffer = buffer_;
  address_ = vkGetBufferDeviceAddress(device_, &address);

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
  const VkPushConstantRange pushed{VK_SHADER_STAGE_ALL, 0, sizeof address_};
  layout.pushConstantRangeCount = 1;
  layout.pPushConstantRanges = &pushed;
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

VkPipelineShaderStageCreateInfo Device::stage(const Binary& code) {
  auto source = info<VkShaderModuleCreateInfo>(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  source.codeSize = code.size() * 4;
  source.pCode = code.data();
  check(vkCreateShaderModule(device_, &source, nullptr, &modules_.emplace_back()));
  auto made = info<VkPipelineShaderStageCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO);
  // Vulkan has a bit for each of SPIR-V's first six execution models, in order.
  const uint32_t model = lift(code)->entry_points.at(0).model;
  made.stage = model == ExecutionModelTaskEXT   ? VK_SHADER_STAGE_TASK_BIT_EXT
               : model == ExecutionModelMeshEXT ? VK_SHADER_STAGE_MESH_BIT_EXT
                                                : static_cast<VkShaderStageFlagBits>(1U << model);
  made.module = modules_.back();
  made.pName = "main";
  return made;
}

Binary Device::submit(VkPipelineBindPoint point, VkPipeline pipeline, const Binary& inputs, uint32_t result_words,
                      const std::function<void()>& record) {
  std::fill_n(words_, result_words, 0);
  std::iota(words_ + kMostWords, words_ + kMostWords + Dispatch().result_words, 0);
  std::copy(inputs.begin(), inputs.end(), words_ + kMostWords);
  const auto begin = info<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
  check(vkBeginCommandBuffer(commands_, &begin));
  vkCmdBindPipeline(commands_, point, pipeline);
  vkCmdBindDescriptorSets(commands_, point, layout_, 0, 1, &set_, 0, nullptr);
  vkCmdPushConstants(commands_, layout_, VK_SHADER_STAGE_ALL, 0, sizeof address_, &address_);
  record();
  const VkMemoryBarrier to_host{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                                VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0,
                       nullptr, 0, nullptr);
  check(vkEndCommandBuffer(commands_));
  auto work = info<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
  work.commandBufferCount = 1;
  work.pCommandBuffers = &commands_;
  check(vkQueueSubmit(queue_, 1, &work, VK_NULL_HANDLE));
  check(vkQueueWaitIdle(queue_));
  return {words_, words_ + result_words};
}

void Device::release(VkPipeline pipeline) {
  vkDestroyPipeline(device_, pipeline, nullptr);
  for (VkShaderModule shader : modules_) vkDestroyShaderModule(device_, shader, nullptr);
  modules_.clear();
}

Binary Device::compute(const Binary& shader, const std::vector<Binary>& inputs, const Dispatch& dispatch) {
  std::vector<VkSpecializationMapEntry> entries;
  Binary values;
  for (const auto& [id, value] : dispatch.constants) {
    entries.push_back({id, static_cast<uint32_t>(4 * values.size()), 4});
    values.push_back(value);
  }
  const VkSpecializationInfo constants{static_cast<uint32_t>(entries.size()), entries.data(), 4 * values.size(),
                                       values.data()};
  auto recipe = info<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
  recipe.stage = stage(shader);
  recipe.stage.pSpecializationInfo = &constants;
  recipe.layout = layout_;
  VkPipeline pipeline{};
  check(vkCreateComputePipelines(device_, VK_NULL_HANDLE, 1, &recipe, nullptr, &pipeline));
  Binary results;
  for (const Binary& words : inputs) {
    const Binary more = submit(VK_PIPELINE_BIND_POINT_COMPUTE, pipeline, words, dispatch.result_words,
                               [&] { vkCmdDispatch(commands_, dispatch.workgroups, 1, 1); });
    results.insert(results.end(), more.begin(), more.end());
  }
  release(pipeline);
  return results;
}

}  // namespace hone::test
