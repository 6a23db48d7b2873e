#version 460
#define DIRECTION out
#include "varyings.glsl"

void main() {
  const vec2 corners[3] = vec2[](vec2(0.0, -0.9), vec2(0.9, 0.9), vec2(-0.9, 0.9));
  gl_Position = vec4(corners[gl_VertexIndex], 0.0, 1.0);
  varyings.color = vec3(equal(ivec3(gl_VertexIndex), ivec3(0, 1, 2)));
  varyings.brightness = BRIGHTNESS;
  varyings.uv = gl_Position.xy * 0.5 + 0.5;
}
