// Renders without a window, straight into memory that the host can read, and writes the picture to standard output.
#include <cstdio>
#include <vulkan/vulkan.hpp>

#include "triangle.frag.spv.h"
#include "triangle.vert.spv.h"

namespace {

constexpr uint32_t kSize = 64;
constexpr vk::Format kFormat = vk::Format::eR8G8B8A8Unorm;
const vk::Rect2D kArea({}, {kSize, kSize});

vk::UniquePipeline make_pipeline(vk::Device device, vk::PipelineLayout layout) {
  const auto vertex = device.createShaderModuleUnique({{}, sizeof triangle_vert_spv, triangle_vert_spv});
  const auto fragment = device.createShaderModuleUnique({{}, sizeof triangle_frag_spv, triangle_frag_spv});
  const std::array<vk::PipelineShaderStageCreateInfo, 2> stages{
      {{{}, vk::ShaderStageFlagBits::eVertex, *vertex, "main"},
       {{}, vk::ShaderStageFlagBits::eFragment, *fragment, "main"}}};
  const vk::PipelineVertexInputStateCreateInfo no_attributes;
  const vk::PipelineInputAssemblyStateCreateInfo triangles({}, vk::PrimitiveTopology::eTriangleList);
  const vk::Viewport viewport(0, 0, kSize, kSize, 0, 1);
  const vk::PipelineViewportStateCreateInfo view({}, viewport, kArea);
  const auto raster = vk::PipelineRasterizationStateCreateInfo().setLineWidth(1);
  const vk::PipelineMultisampleStateCreateInfo one_sample;
  const auto opaque = vk::PipelineColorBlendAttachmentState().setColorWriteMask(vk::ColorComponentFlags(0xF));
  const auto blend = vk::PipelineColorBlendStateCreateInfo().setAttachments(opaque);
  const vk::PipelineRenderingCreateInfo target(0, kFormat);
  vk::GraphicsPipelineCreateInfo recipe({}, stages, &no_attributes, &triangles, nullptr, &view, &raster, &one_sample,
                                        nullptr, &blend, nullptr, layout);
  return std::move(device.createGraphicsPipelineUnique({}, recipe.setPNext(&target)).value);
}

vk::UniqueDeviceMemory make_visible_memory(vk::PhysicalDevice physical, vk::Device device,
                                           vk::MemoryRequirements needs) {
  const auto wanted = vk::MemoryPropertyFlagBits::eHostVisible | vk::MemoryPropertyFlagBits::eHostCoherent;
  const vk::PhysicalDeviceMemoryProperties kinds = physical.getMemoryProperties();
  for (uint32_t i = 0; i < kinds.memoryTypeCount; ++i) {
    if ((needs.memoryTypeBits >> i & 1U) != 0 && (kinds.memoryTypes[i].propertyFlags & wanted) == wanted)
      return device.allocateMemoryUnique({needs.size, i});
  }
  throw std::runtime_error("the device cannot render into host memory; lavapipe can");
}

void record(vk::CommandBuffer commands, vk::Pipeline pipeline, vk::Image image, vk::ImageView view) {
  using Stage = vk::PipelineStageFlagBits;
  commands.begin(vk::CommandBufferBeginInfo());
  const vk::ImageMemoryBarrier to_target({}, vk::AccessFlagBits::eColorAttachmentWrite, vk::ImageLayout::eUndefined,
                                         vk::ImageLayout::eGeneral, 0, 0, image,
                                         {vk::ImageAspectFlagBits::eColor, 0, 1, 0, 1});
  commands.pipelineBarrier(Stage::eTopOfPipe, Stage::eColorAttachmentOutput, {}, {}, {}, to_target);
  const auto attachment =
      vk::RenderingAttachmentInfo(view, vk::ImageLayout::eGeneral).setLoadOp(vk::AttachmentLoadOp::eClear);
  commands.beginRendering(vk::RenderingInfo({}, kArea, 1, 0, attachment));
  commands.bindPipeline(vk::PipelineBindPoint::eGraphics, pipeline);
  commands.draw(3, 1, 0, 0);
  commands.endRendering();
  const vk::MemoryBarrier to_host(vk::AccessFlagBits::eColorAttachmentWrite, vk::AccessFlagBits::eHostRead);
  commands.pipelineBarrier(Stage::eColorAttachmentOutput, Stage::eHost, {}, to_host, {}, {});
  commands.end();
}

void render() {
  const vk::ApplicationInfo application("triangle", 1, nullptr, 0, VK_API_VERSION_1_3);
  const auto instance = vk::createInstanceUnique({{}, &application});
  const vk::PhysicalDevice physical = instance->enumeratePhysicalDevices().at(0);
  const float priority = 1;
  const vk::DeviceQueueCreateInfo queue({}, 0, 1, &priority);
  const vk::PhysicalDeviceDynamicRenderingFeatures features(VK_TRUE);
  const auto device = physical.createDeviceUnique(vk::DeviceCreateInfo({}, queue).setPNext(&features));

  const auto image = device->createImageUnique({{},
                                                vk::ImageType::e2D,
                                                kFormat,
                                                {kSize, kSize, 1},
                                                1,
                                                1,
                                                vk::SampleCountFlagBits::e1,
                                                vk::ImageTiling::eLinear,
                                                vk::ImageUsageFlagBits::eColorAttachment});
  const auto memory = make_visible_memory(physical, *device, device->getImageMemoryRequirements(*image));
  device->bindImageMemory(*image, *memory, 0);
  const auto view = device->createImageViewUnique(
      {{}, *image, vk::ImageViewType::e2D, kFormat, {}, {vk::ImageAspectFlagBits::eColor, 0, 1, 0, 1}});
  const auto layout = device->createPipelineLayoutUnique({});
  const auto pipeline = make_pipeline(*device, *layout);
  const auto pool = device->createCommandPoolUnique({});
  const vk::CommandBuffer commands = device->allocateCommandBuffers({*pool, vk::CommandBufferLevel::ePrimary, 1})[0];
  record(commands, *pipeline, *image, *view);
  device->getQueue(0, 0).submit(vk::SubmitInfo().setCommandBuffers(commands));
  device->waitIdle();

  const vk::SubresourceLayout rows = device->getImageSubresourceLayout(*image, {vk::ImageAspectFlagBits::eColor});
  const auto* bytes = static_cast<const uint8_t*>(device->mapMemory(*memory, 0, VK_WHOLE_SIZE)) + rows.offset;
  std::printf("P3 %u %u 255\n", kSize, kSize);
  for (uint32_t i = 0; i < kSize * kSize; ++i) {
    const uint8_t* pixel = bytes + i / kSize * rows.rowPitch + i % kSize * 4;
    std::printf("%d %d %d\n", pixel[0], pixel[1], pixel[2]);
  }
}

}  // namespace

int main() {
  try {
    render();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
