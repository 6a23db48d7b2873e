// Two bindings may be one buffer, and `readonly` only says that this shader does not write through that name.
// count: 2 OpLoad
#version 460
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 1) readonly buffer Inputs { uint inputs[]; };
void main() {
  results[0] = inputs[4] + 1;
  results[1] = inputs[4];
}
