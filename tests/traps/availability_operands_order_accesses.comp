// Under the Vulkan memory model, coherence is an operand of each access, and none of these may go.
// count: 2 MakePointerAvailable
// count: 2 MakePointerVisible
#version 460
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
layout(binding = 0) queuefamilycoherent buffer Shared { uint flag; uint seen; };
void main() {
  flag = 1;
  flag = seen - seen;
}
