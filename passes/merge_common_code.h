#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// What both arms of a selection begin by computing is computed once before it. What all ways into a block end with,
/// a store to one place or an operation that feeds a phi and differs in one operand, is done once in that block.
/// Skips: derivatives and subgroup operations, which may not change construct; loads after a write in either arm.
/// Keeps: blocks and edges.
[[nodiscard]] Changes merge_common_code(Module& m, Func fn);

}  // namespace hone
