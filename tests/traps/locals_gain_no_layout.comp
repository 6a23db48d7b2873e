// One struct has two layouts in buffers and none in the local that is copied between them.
// expect: 0 0 0 0 0 0 0 0 8 9
// keeps: ArrayStride 16
// keeps: ArrayStride 4
#version 460
struct Item { uint values[2]; };
layout(binding = 0, std430) buffer Results { uint unused[8]; Item tight; };
layout(binding = 1, std140) readonly buffer Inputs { uint index; Item wide; };
void main() {
  Item local = wide;
  local.values[index] += 4;
  local.values[1 - index] += 1;
  tight = local;
}
