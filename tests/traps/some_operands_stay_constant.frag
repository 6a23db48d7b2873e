// The arms differ only in an offset, a component and a lane, none of which may be chosen at run time.
// env: vulkan1.1
// count: 2 ConstOffset
// count: 2 OpImageGather
// count: 2 OpGroupNonUniformBroadcast
#version 460
#extension GL_KHR_shader_subgroup_ballot : require
layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 a;
layout(location = 1) out vec4 b;
layout(location = 2) out float c;
void main() {
  if (uv.x > 0.5) a = textureLodOffset(image, uv, 0, ivec2(1)); else a = textureLodOffset(image, uv, 0, ivec2(2));
  if (uv.y > 0.5) b = textureGather(image, uv, 1); else b = textureGather(image, uv, 2);
  if (uv.y > 0.7) c = subgroupBroadcast(uv.x, 1); else c = subgroupBroadcast(uv.x, 2);
}
