layout(location = 0) DIRECTION Varyings {
  vec3 color;
  float brightness;  // constant, so linking moves it into the fragment shader
  vec2 uv;           // unread, so linking removes it
} varyings;
