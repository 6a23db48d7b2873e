#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// A selection that only computes the second half of a condition to break on, as in `while (a && b)`, becomes two
/// breaks, and needs no merge and no phi.
/// Skips: selections with a hint; merges that do anything but test; continue constructs.
[[nodiscard]] Changes thread_jumps(Module& m, Func fn);

}  // namespace hone
