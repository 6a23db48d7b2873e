// InterpolateAt needs the input itself, not a value loaded from it.
// env: vulkan1.2
// keeps: InterpolateAtCentroid %uv
#version 460
layout(location = 0) in vec2 uv;
layout(location = 0) out vec2 result;
void main() { result = interpolateAtCentroid(uv) - uv.x; }
