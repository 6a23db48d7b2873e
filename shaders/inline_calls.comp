// A search with early returns is inlined into its one caller; the hash has three and takes values instead.
#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 1) readonly buffer Inputs { uint inputs[]; };

void scramble(inout uint state, uint word) {
  state = (state ^ word) * 0x9E3779B1u;
  state = (state ^ (state >> 15)) * 0x85EBCA6Bu;
  state = (state ^ (state >> 13)) * 0xC2B2AE35u;
}

uint find(uint wanted) {
  if (wanted == 0) return 0;
  for (uint i = 0; i < 64; i++) {
    if (inputs[i] * inputs[i] >= wanted) return i;
  }
  return 64;
}

void main() {
  uint state = find(inputs[50]);
  scramble(state, inputs[1]);
  scramble(state, inputs[2]);
  scramble(state, inputs[3]);
  results[0] = state;
}
