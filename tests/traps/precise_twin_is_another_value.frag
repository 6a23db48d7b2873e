// Products that differ only in NoContraction or RelaxedPrecision are not one value.
// count: 3 OpFMul
// keeps: NoContraction
#version 460
layout(location = 0) in highp vec2 v;
layout(location = 0) out highp vec2 full;
layout(location = 1) out highp float exact;
layout(location = 2) out mediump float rough;
void main() {
  highp float x = v.x, y = v.y;
  precise highp float product = x * y;
  mediump float a = x, b = y;
  exact = product;
  full = vec2(x * y, 1.0);
  rough = a * b;
}
