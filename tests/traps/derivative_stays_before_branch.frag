// A derivative and a sample whose only uses are in a divergent branch must not sink into it.
// order: OpDPdx | OpBranchConditional
// order: OpImageSampleImplicitLod | OpBranchConditional
#version 460
layout(binding = 0) uniform sampler2D image;
layout(binding = 1) buffer Results { vec4 kept; };
layout(location = 0) in vec2 uv;
void main() {
  float slope = dFdx(uv.x);
  vec4 texel = texture(image, uv);
  if (uv.y > 0.5) kept = texel * slope;
}
