// Unrolling makes every index constant, and so both arrays leave memory.
#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 1) readonly buffer Inputs { uint inputs[]; };

void main() {
  const uint weights[3] = uint[](1, 2, 1);
  uint taps[3] = uint[](inputs[9], inputs[20], inputs[31]);
  uint sum = 0;
  for (int i = 0; i < 3; i++) sum += weights[i] * taps[i];
  results[0] = sum;
}
