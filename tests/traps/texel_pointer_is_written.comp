// An atomic writes through a pointer into the image, between two reads of it.
// count: 2 OpImageRead
// keeps: OpImageTexelPointer
#version 460
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 1, r32ui) uniform uimage2D image;
void main() {
  uint before = imageLoad(image, ivec2(0)).x;
  imageAtomicAdd(image, ivec2(0), 1);
  results[0] = imageLoad(image, ivec2(0)).x - before;
}
