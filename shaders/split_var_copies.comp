// Assigning arrays of structs makes copies, which become one for each member: backup[*].key = slots[*].key.
#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 1) readonly buffer Inputs { uint inputs[]; };

struct Slot {
  uint key;
  uint counts[2];
};

void main() {
  Slot slots[3];
  for (uint i = 0; i < 3; i++) slots[i] = Slot(inputs[i + 1], uint[](inputs[i + 4], 0));
  Slot backup[3] = slots;
  slots[inputs[1] % 3].key = 100;
  results[0] = slots[inputs[4] % 3].key;
  results[1] = backup[inputs[4] % 3].key + backup[inputs[2] % 3].counts[0];
}
