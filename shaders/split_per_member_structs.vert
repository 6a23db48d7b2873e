// With its fragment shader: each member of the block becomes a variable with a location of its own.
#version 460
layout(location = 1) out Surface {
  vec2 uv;
  mat2 rotation;
  flat uint material;
  float weights[2];
  layout(location = 9) vec3 tint;
} surface;

void main() {
  vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
  surface.uv = corner;
  surface.rotation = mat2(1.0, 2.0, 3.0, 4.0);
  surface.material = 7;
  surface.weights = float[](5.0, 6.0);
  surface.tint = vec3(8.0, 9.0, 10.0);
  gl_Position = vec4(corner * 2.0 - 1.0, 0.0, 1.0);
}
