// Both arms begin with the same derivative and sample, which see other neighbours there than before the branch.
// count: 2 OpDPdx
// count: 2 OpImageSampleImplicitLod
#version 460
layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
  if (uv.y > 0.5) color = dFdx(uv.x) + texture(image, uv);
  else color = dFdx(uv.x) * texture(image, uv);
}
