// The two arrays trade places, so no copy can be dropped; each ends as a load and a store.
#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 1) readonly buffer Inputs { uint inputs[]; };

void main() {
  uint front[4] = uint[](inputs[1], inputs[2], inputs[3], inputs[4]);
  uint back[4] = uint[](0, 0, 0, 0);
  for (uint i = 0; i < inputs[3]; i++) {
    back[i] = front[i + 1] * 2;
    uint spare[4] = front;
    front = back;
    back = spare;
  }
  results[0] = front[inputs[2]] + back[inputs[1]];
}
