#include <algorithm>

#include "tests/support/device.h"
#include "tests/support/vulkan_calls.h"

namespace hone::test {
namespace {

constexpr VkFormat kFormat = VK_FORMAT_R32G32B32A32_SFLOAT;

}  // namespace

VkRenderPass Device::make_render_pass() {
  VkAttachmentDescription attachment{};
  attachment.format = kFormat;
  attachment.samples = VK_SAMPLE_COUNT_1_BIT;
  attachment.loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR;
  attachment.finalLayout = VK_IMAGE_LAYOUT_GENERAL;
  const VkAttachmentReference color{0, VK_IMAGE_LAYOUT_GENERAL};
  VkSubpassDescription subpass{};
  subpass.colorAttachmentCount = 1;
  subpass.pColorAttachments = &color;
  const VkSubpassDependency to_copy{0,
                                    VK_SUBPASS_EXTERNAL,
                                    VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
                                    VK_PIPELINE_STAGE_TRANSFER_BIT,
                                    VK_ACCESS_MEMORY_WRITE_BIT,
                                    VK_ACCESS_TRANSFER_READ_BIT,
                                    0};
  const VkRenderPassCreateInfo recipe{
      VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 1, &attachment, 1, &subpass, 1, &to_copy};
  VkRenderPass pass{};
  check(vkCreateRenderPass(device_, &recipe, nullptr, &pass));
  return pass;
}

VkPipeline Device::make_graphics_pipeline(const std::vector<Binary>& stages, VkRenderPass pass, uint32_t size) {
  std::vector<VkPipelineShaderStageCreateInfo> parts(stages.size());
  std::ranges::transform(stages, parts.begin(), [&](const Binary& code) { return stage(code); });
  const auto has = [&](VkShaderStageFlagBits kind) {
    return std::ranges::count(parts, kind, &VkPipelineShaderStageCreateInfo::stage) != 0;
  };
  draws_meshes_ = has(VK_SHADER_STAGE_MESH_BIT_EXT);
  const auto input =
      info<VkPipelineVertexInputStateCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO);
  auto assembly =
      info<VkPipelineInputAssemblyStateCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO);
  assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
  if (has(VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT)) assembly.topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
  auto patches = info<VkPipelineTessellationStateCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO);
  patches.patchControlPoints = 3;
  const VkViewport square{0, 0, static_cast<float>(size), static_cast<float>(size), 0, 1};
  const VkRect2D area{{0, 0}, {size, size}};
  auto viewport = info<VkPipelineViewportStateCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO);
  viewport.viewportCount = viewport.scissorCount = 1;
  viewport.pViewports = &square;
  viewport.pScissors = &area;
  auto raster =
      info<VkPipelineRasterizationStateCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO);
  raster.lineWidth = 1;
  auto samples = info<VkPipelineMultisampleStateCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO);
  samples.rasterizationSamples = VK_SAMPLE_COUNT_1_BIT;
  VkPipelineColorBlendAttachmentState unblended{};
  unblended.colorWriteMask = 0xF;
  auto blend = info<VkPipelineColorBlendStateCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO);
  blend.attachmentCount = 1;
  blend.pAttachments = &unblended;
  auto recipe = info<VkGraphicsPipelineCreateInfo>(VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO);
  recipe.stageCount = static_cast<uint32_t>(parts.size());
  recipe.pStages = parts.data();
  recipe.pVertexInputState = &input;
  recipe.pInputAssemblyState = &assembly;
  recipe.pViewportState = &viewport;
  recipe.pRasterizationState = &raster;
  recipe.pMultisampleState = &samples;
  recipe.pTessellationState = &patches;
  recipe.pColorBlendState = &blend;
  recipe.layout = layout_;
  recipe.renderPass = pass;
  VkPipeline pipeline{};
  check(vkCreateGraphicsPipelines(device_, VK_NULL_HANDLE, 1, &recipe, nullptr, &pipeline));
  return pipeline;
}

Device::Picture Device::draw(const std::vector<Binary>& stages, uint32_t size) {
  auto image_recipe = info<VkImageCreateInfo>(VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO);
  image_recipe.imageType = VK_IMAGE_TYPE_2D;
  image_recipe.format = kFormat;
  image_recipe.extent = {size, size, 1};
  image_recipe.mipLevels = image_recipe.arrayLayers = 1;
  image_recipe.samples = VK_SAMPLE_COUNT_1_BIT;
  image_recipe.usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
  auto view_recipe = info<VkImageViewCreateInfo>(VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO);
  VkImage& image = view_recipe.image;
  check(vkCreateImage(device_, &image_recipe, nullptr, &image));
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device_, image, &needs);
  VkDeviceMemory memory = allocate(needs, 0);
  check(vkBindImageMemory(device_, image, memory, 0));
  view_recipe.viewType = VK_IMAGE_VIEW_TYPE_2D;
  view_recipe.format = kFormat;
  view_recipe.subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
  VkImageView view{};
  check(vkCreateImageView(device_, &view_recipe, nullptr, &view));

  const VkClearValue black{};
  VkRenderPassBeginInfo pass{
      VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, make_render_pass(), {}, {{0, 0}, {size, size}}, 1, &black};
  const VkFramebufferCreateInfo target{
      VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass.renderPass, 1, &view, size, size, 1};
  check(vkCreateFramebuffer(device_, &target, nullptr, &pass.framebuffer));
  VkPipeline pipeline = make_graphics_pipeline(stages, pass.renderPass, size);

  Picture picture;
  picture.results = submit(VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline, {}, Dispatch().result_words, [&] {
    vkCmdBeginRenderPass(commands_, &pass, VK_SUBPASS_CONTENTS_INLINE);
    draws_meshes_ ? draw_meshes_(commands_, 1, 1, 1) : vkCmdDraw(commands_, 3, 1, 0, 0);
    vkCmdEndRenderPass(commands_);
    const VkBufferImageCopy all{VkDeviceSize{kMostWords} * 8,         0,  0,
                                {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, {}, image_recipe.extent};
    vkCmdCopyImageToBuffer(commands_, image, VK_IMAGE_LAYOUT_GENERAL, buffer_, 1, &all);
  });
  picture.pixels.assign(words_ + 2 * kMostWords, words_ + 2 * kMostWords + 4 * size * size);
  release(pipeline);
  vkDestroyFramebuffer(device_, pass.framebuffer, nullptr);
  vkDestroyRenderPass(device_, pass.renderPass, nullptr);
  vkDestroyImageView(device_, view, nullptr);
  vkDestroyImage(device_, image, nullptr);
  vkFreeMemory(device_, memory, nullptr);
  return picture;
}

}  // namespace hone::test
