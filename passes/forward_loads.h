#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// A load takes its value from an earlier store, or from an earlier load of the same place or of an object round it,
/// in any dominating block. A load or copy from the target of an earlier copy reads the source instead.
/// Skips: whatever something may write in between, by the one alias query; volatile and coherent memory.
/// Keeps: blocks and edges.
[[nodiscard]] Changes forward_loads(Module& m, Func fn);

}  // namespace hone
