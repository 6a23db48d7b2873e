// Another invocation reads the first value between the barriers, and writes what this one reads.
// count: 3 OpStore
// order: OpControlBarrier | OpLoad %float
#version 460
layout(vertices = 2) out;
layout(location = 0) out float value[];
layout(location = 1) out float other[];
void main() {
  value[gl_InvocationID] = 1.0;
  barrier();
  other[gl_InvocationID] = value[0];
  barrier();
  value[gl_InvocationID] = 2.0;
}
