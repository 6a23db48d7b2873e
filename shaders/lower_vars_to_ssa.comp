// The total and the extremes become values with phis, while the histogram beside them stays in memory.
#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 1) readonly buffer Inputs { uint inputs[]; };

struct Summary {
  uint total;
  uvec2 extremes;
  uint histogram[4];
};

void main() {
  Summary s;
  s.total = 0;
  s.extremes = uvec2(1000, 0);
  s.histogram = uint[](0, 0, 0, 0);
  for (uint i = 2; i < inputs[12]; i++) {
    s.total += inputs[i];
    if (inputs[i] < s.extremes.x) s.extremes.x = inputs[i];
    s.extremes.y = max(s.extremes.y, inputs[i]);
    s.histogram[inputs[i] % 4]++;
  }
  results[0] = s.total;
  results[1] = s.extremes.y - s.extremes.x;
  results[2] = s.histogram[inputs[2]];
}
