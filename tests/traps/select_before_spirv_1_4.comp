// Before SPIR-V 1.4, a select takes no struct, and a vector needs a vector of conditions.
// env: vulkan1.1
// expect: 5 6 3
#version 460
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 1) readonly buffer Inputs { uint inputs[]; };
struct Pair { uint a, b; };
void main() {
  Pair p = Pair(inputs[1], inputs[2]), q = Pair(inputs[3], inputs[4]);
  uvec2 v = uvec2(inputs[5], inputs[6]), w = v.yx * 3;
  if (inputs[1] == 0) { q = p; v = w; }
  results[0] = v.x; results[1] = v.y; results[2] = q.a;
}
