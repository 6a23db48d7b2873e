// Before SPIR-V 1.3 a storage buffer is in the Uniform class, but it changes all the same.
// env: vulkan1.0
// keeps: BufferBlock
// expect: 9 0 9
#version 460
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 1) readonly buffer Inputs { uint inputs[]; };
void main() {
  results[1] = results[2];
  results[inputs[2]] = 9;
  results[0] = results[2];
}
