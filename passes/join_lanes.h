#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// Scalar operations on the lanes of the same vectors become one vector operation and extracts, and an operation on
/// equal swizzles becomes a swizzle of its result, where that takes fewer instructions.
/// Skips: operations that could trap in a lane that the input did not compute.
/// Keeps: blocks and edges.
[[nodiscard]] Changes join_lanes(Module& m, Func fn);

}  // namespace hone
