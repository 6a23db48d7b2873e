#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// Folds branches on constants, removes what cannot be reached, dissolves loops that run once and wrapper switches,
/// bypasses empty blocks, drops the merges that a break or continue does not need, and joins blocks.
[[nodiscard]] Changes simplify_cfg(Module& m, Func fn);

/// Where a conditional branch or switch goes if its selector is the given constant.
Block branch_target(const Module& m, Value branch, Value constant);

}  // namespace hone
