#version 460
#define DIRECTION in
#include "varyings.glsl"
layout(location = 0) out vec4 color;

void main() { color = vec4(varyings.color * varyings.brightness, 1.0); }
