#pragma once
#include <cstdint>
#include <string>

namespace hone::test {

/// A GLSL compute shader for Device, made from a seed. It mixes aggregates, calls, copies,
/// aliasing and every kind of early exit. It always ends, and nothing that it does is undefined or rounded.
std::string random_shader(uint32_t seed);

}  // namespace hone::test
