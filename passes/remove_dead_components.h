#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// Finds the lanes of each vector that nothing reads, through phis and lane-wise arithmetic, and cuts loose what only
/// supplies those: inserts go, and parts of constructs and shuffles become undefined.
/// Keeps: blocks and edges.
[[nodiscard]] Changes remove_dead_components(Module& m, Func fn);

}  // namespace hone
