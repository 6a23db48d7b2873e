// An emit reads the outputs, so the first store is not dead.
// env: vulkan1.2
// keeps: %float_11
// keeps: %float_22
#version 460
layout(points) in;
layout(points, max_vertices = 2) out;
layout(location = 0) out float mark;
void main() {
  mark = 11.0;
  EmitVertex();
  mark = 22.0;
  EmitVertex();
}
