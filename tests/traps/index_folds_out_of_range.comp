// In code that never runs, indices into a vector, matrix and array fold to constants past their ends.
// expect: 1
#version 460
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 1) readonly buffer Inputs { uint inputs[]; };
void main() {
  uint far = 7;
  uvec2 v = uvec2(inputs[1], inputs[2]);
  mat2 m = mat2(float(inputs[3]));
  uint a[2] = uint[](inputs[4], inputs[5]);
  if (inputs[0] != 0) { v[far] = a[far]; results[1] = v[far] + uint(m[far][far]); }
  results[0] = v.x;
}
