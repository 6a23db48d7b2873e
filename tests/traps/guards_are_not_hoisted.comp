// The index and the divisor are safe only behind their tests.
// order: OpBranchConditional | OpUDiv
// count: 2 OpBranchConditional
#version 460
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 1) readonly buffer Inputs { uint inputs[]; };
void main() {
  uint n = inputs[0], quotient = 0, word = 0;
  if (n != 0) quotient = 1000 / n;
  if (n < 4) word = inputs[n];
  results[0] = quotient + word;
}
