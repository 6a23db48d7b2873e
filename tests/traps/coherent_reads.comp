// Two reads of one coherent word may differ.
// env: vulkan1.2
// keeps: OpISub
#version 460
layout(binding = 0) coherent buffer Shared { uint word; uint difference; };
void main() {
  uint first = word;
  difference = first - word;
}
