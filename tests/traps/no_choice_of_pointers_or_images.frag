// The arms differ only in an image and a buffer, which cannot become a phi or select.
// drops: OpSelect %_ptr
// drops: OpPhi %_ptr
// count: 2 OpImageSampleExplicitLod
#version 460
layout(binding = 0) uniform sampler2D day;
layout(binding = 1) uniform sampler2D night;
layout(binding = 2) buffer A { vec4 a; };
layout(binding = 3) buffer B { vec4 b; };
layout(location = 0) in vec2 uv;
void main() {
  if (uv.x > 0.5) a = textureLod(day, uv, 0); else b = textureLod(night, uv, 0);
}
