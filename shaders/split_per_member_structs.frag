// The other side of the vertex shader's interface. It reports what it receives.
#version 460
layout(binding = 0) buffer Results { uint results[]; };
layout(location = 1) in Surface {
  vec2 uv;
  mat2 rotation;
  flat uint material;
  float weights[2];
  layout(location = 9) vec3 tint;
} surface;

void main() {
  results[0] = uint(round(surface.uv.x * 100.0));
  results[1] = uint(round(surface.rotation[1].x));
  results[2] = surface.material;
  results[3] = uint(round(surface.weights[1]));
  results[4] = uint(round(surface.tint.z));
}
