// (base + 1)[i] is two round trips through an integer, and becomes one address computation.
#version 460
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 1) readonly buffer Inputs { uint inputs[]; };

layout(buffer_reference, buffer_reference_align = 16) buffer Node { uvec4 value; };

void main() {
  Node base = Node(uint64_t(inputs[4]) * 4096);
  Node chosen = (base + 1)[inputs[3]];
  results[0] = uint(uint64_t(chosen));
}
