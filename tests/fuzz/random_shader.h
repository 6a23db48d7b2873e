#pragma once
#include <string>

#include "tests/fuzz/choices.h"

namespace hone::test {

/// A GLSL compute shader for Device. It mixes aggregates, calls, copies, aliasing, buffer references and every kind of
/// early exit. Whatever the choices, it ends, and nothing that it does is undefined or rounded.
std::string random_shader(Choices& choices);

}  // namespace hone::test
