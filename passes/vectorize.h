#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// Where a vector is built from scalars that are computed alike, computes them as one vector, if that takes fewer
/// instructions. Each lane gets the very operations that it had.
/// Skips: scalars that are used elsewhere, or computed in another block.
/// Keeps: blocks and edges.
[[nodiscard]] Changes vectorize(Module& m, Func fn);

}  // namespace hone
