// An array of structs becomes an array for each member, although it is indexed at run time.
#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 1) readonly buffer Inputs { uint inputs[]; };

struct Particle {
  uint position;
  uint speed;
  uint age;
};

void main() {
  Particle particles[8];
  for (uint i = 0; i < inputs[8]; i++) {
    particles[i].position = inputs[i];
    particles[i].speed = inputs[i + 8];
    particles[i].age = 0;
  }
  uint chosen = inputs[5];
  results[0] = particles[chosen].position + 2 * particles[chosen].speed;
}
