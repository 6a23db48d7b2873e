#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// Sparse conditional constant propagation (Wegman and Zadeck). It assumes the best of each loop until shown
/// otherwise, and so finds the constants that simplify() cannot: those that are constant only because they are.
/// Keeps: blocks and edges; a branch may get a constant condition.
[[nodiscard]] Changes propagate_constants(Module& m, Func fn);

}  // namespace hone
