// A forward-shaded material with nine switches, for the benchmarks. Each is a macro, or else a specialization constant.
#version 460

#ifndef NORMAL_MAP
layout(constant_id = 0) const int NORMAL_MAP = 1;
layout(constant_id = 1) const int ALPHA_TEST = 1;
layout(constant_id = 2) const int VERTEX_COLOR = 1;
layout(constant_id = 3) const int SHADOWS = 1;
layout(constant_id = 4) const int SPOT_LIGHTS = 1;
layout(constant_id = 5) const int ENVIRONMENT = 1;
layout(constant_id = 6) const int EMISSION = 1;
layout(constant_id = 7) const int FOG = 1;
layout(constant_id = 8) const int TONE_MAP = 1;
#endif

struct Light { vec4 position, color, cone; };
struct Surface { vec3 albedo, normal, view; float metal, roughness; };

layout(binding = 0) uniform Frame { mat4 to_shadow; vec4 eye, fog; Light lights[4]; };
layout(binding = 1) uniform sampler2D maps[4];
layout(binding = 2) uniform sampler2DShadow shadow_map;
layout(binding = 3) uniform samplerCube sky;
layout(location = 0) in Varyings { vec3 position, normal; vec4 tangent, color; vec2 uv; } v;
layout(location = 0) out vec4 result;

vec3 fresnel(Surface s, float cosine) {
  return mix(mix(vec3(0.04), s.albedo, s.metal), vec3(1.0), pow(1.0 - cosine, 5.0));
}

vec3 shade(Surface s, Light light) {
  vec3 offset = light.position.xyz - v.position, to_light = normalize(offset), halfway = normalize(to_light + s.view);
  float facing = max(dot(s.normal, to_light), 0.0), peak = max(dot(s.normal, halfway), 0.0);
  float spread = s.roughness * s.roughness, lobe = peak * peak * (spread * spread - 1.0) + 1.0;
  float reach = 1.0 / dot(offset, offset);
  if (SPOT_LIGHTS != 0) reach *= smoothstep(light.cone.w, 1.0, dot(-to_light, light.cone.xyz));
  vec3 specular = fresnel(s, max(dot(halfway, s.view), 0.0)) * spread * spread / (12.566 * lobe * lobe);
  return (s.albedo * (1.0 - s.metal) / 3.1416 + specular) * light.color.rgb * facing * reach;
}

float unshadowed() {
  vec4 place = to_shadow * vec4(v.position, 1.0);
  vec2 texel = 1.0 / vec2(textureSize(shadow_map, 0));
  float sum = 0.0;
  for (int i = 0; i < 4; i++) sum += texture(shadow_map, place.xyz / place.w + vec3(vec2(i & 1, i >> 1) * texel, 0.0));
  return sum * 0.25;
}

void main() {
  vec4 base = texture(maps[0], v.uv);
  if (VERTEX_COLOR != 0) base *= v.color;
  if (ALPHA_TEST != 0 && base.a < 0.5) discard;
  vec2 finish = texture(maps[1], v.uv).bg;
  Surface s = Surface(base.rgb, normalize(v.normal), normalize(eye.xyz - v.position), finish.x, finish.y);
  if (NORMAL_MAP != 0) {
    mat3 frame = mat3(v.tangent.xyz, cross(s.normal, v.tangent.xyz) * v.tangent.w, s.normal);
    s.normal = normalize(frame * (texture(maps[2], v.uv).xyz * 2.0 - 1.0));
  }

  vec3 color = vec3(0.0);
  for (int i = 0; i < 4; i++) color += shade(s, lights[i]);
  if (SHADOWS != 0) color *= unshadowed();
  if (ENVIRONMENT != 0)
    color += textureLod(sky, reflect(-s.view, s.normal), s.roughness * 8.0).rgb * fresnel(s, abs(dot(s.normal, s.view)));
  if (EMISSION != 0) color += texture(maps[3], v.uv).rgb;
  if (FOG != 0) color = mix(fog.rgb, color, exp(-fog.a * distance(eye.xyz, v.position)));
  if (TONE_MAP != 0) color = pow(color / (color + 1.0), vec3(1.0 / 2.2));
  result = vec4(color, base.a);
}
