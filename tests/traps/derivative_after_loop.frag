// A derivative taken in a loop that invocations leave at different times is not the one taken after it.
// count: 2 OpDPdx
#version 460
layout(location = 0) in vec2 uv;
layout(location = 0) out float result;
void main() {
  float sum = 0.0;
  do sum += dFdx(uv.x) + 1.0; while (sum < uv.y);
  result = sum * dFdx(uv.x);
}
