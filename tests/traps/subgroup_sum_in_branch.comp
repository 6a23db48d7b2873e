// The same subgroup sum, before a divergent branch and inside it, is two different values.
// env: vulkan1.2
// keeps: OpISub
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Results { uint results[]; };
void main() {
  uint id = gl_LocalInvocationIndex;
  uint everyone = subgroupAdd(id);
  if (id > 1) results[id] = everyone - subgroupAdd(id);
}
