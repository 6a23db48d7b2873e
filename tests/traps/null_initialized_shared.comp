// Vulkan takes no initializer but OpConstantNull for a shared variable, not even a constant zero.
// env: vulkan1.3
// keeps: OpConstantNull
#version 460
#extension GL_EXT_null_initializer : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Result { uint total; float weight; };
shared uint count = {};
shared float last = {};
shared bool is_set = {};
void main() {
  atomicAdd(count, 1u);
  if (gl_LocalInvocationIndex == total) {
    last = weight;
    is_set = true;
  }
  barrier();
  if (gl_LocalInvocationIndex == 0 && is_set) weight = last + float(count);
}
