// The barriers and subgroup operations that end both arms stay in their own constructs.
// count: 2 OpControlBarrier
// count: 2 OpGroupNonUniformBallot %
#version 460
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 1) readonly buffer Inputs { uint inputs[]; };
void main() {
  uint seen;
  if (inputs[1] > 0) { results[1] = 1; subgroupBarrier(); seen = subgroupBallot(true).x; }
  else { atomicAdd(results[2], 1); subgroupBarrier(); seen = subgroupBallot(true).x; }
  results[0] = seen;
}
