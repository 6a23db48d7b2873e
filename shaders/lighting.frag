// An everyday shader: structs passed by value, swizzles, small branches and a loop over lights.
#version 460
struct Light {
  vec4 position;
  vec4 color;
};
struct Surface {
  vec3 position;
  vec3 normal;
  vec3 albedo;
};

layout(binding = 0) uniform Scene {
  Light lights[16];
  vec4 eye;
  int light_count;
} scene;
layout(binding = 1) uniform sampler2D albedo_map;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec4 color;

float to_srgb(float linear) {
  if (linear <= 0.0031308) return 12.92 * linear;
  return 1.055 * pow(linear, 1.0 / 2.4) - 0.055;
}

vec3 shade(Surface surface, Light light) {
  vec3 to_light = light.position.xyz - surface.position * light.position.w;
  float facing = dot(surface.normal, normalize(to_light));
  if (facing <= 0.0) return vec3(0.0);
  vec3 halfway = normalize(normalize(to_light) + normalize(scene.eye.xyz - surface.position));
  float falloff = light.position.w > 0.0 ? 1.0 + dot(to_light, to_light) : 1.0;
  return light.color.rgb * (surface.albedo * facing + pow(max(dot(surface.normal, halfway), 0.0), 32.0)) / falloff;
}

void main() {
  vec4 texel = texture(albedo_map, uv);
  Surface surface = Surface(position, normalize(normal), texel.rgb);
  vec3 sum = vec3(0.0);
  for (int i = 0; i < scene.light_count; i++) sum += shade(surface, scene.lights[i]);
  color.r = to_srgb(sum.r);
  color.g = to_srgb(sum.g);
  color.b = to_srgb(sum.b);
  color.a = texel.a;
}
