// The rows only have constant indices, so each becomes a variable; the columns stay an array.
#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 1) readonly buffer Inputs { uint inputs[]; };

void main() {
  uint rows[2][16];
  for (uint i = 0; i < inputs[16]; i++) {
    rows[0][i] = inputs[i];
    rows[1][i] = inputs[i] * inputs[i];
  }
  results[0] = rows[0][inputs[3]] + rows[1][inputs[7]];
}
