// Folding leaves a negative constant index in code that never runs.
// env: vulkan1.2
// keeps: OpAccessChain
#version 460
layout(binding = 0) buffer Results { int wanted; int results[4]; };
void main() {
  int before = 0;
  before -= 1;
  if (wanted == 7) results[before] = 1;
}
