// Every way through the loop's body returns, so its continue target and the selection's merge are never reached.
// expect: 0 0 5
#version 460
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 1) readonly buffer Inputs { uint inputs[]; };
void main() {
  for (uint i = 0; i < inputs[3]; i++) {
    if (inputs[i] == 0) { results[2] = 5; return; } else { results[1] = i; atomicAdd(results[0], 1); return; }
  }
  results[3] = 1;
}
