#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// One sweep in dominator order that folds constants, applies the algebraic rules and peepholes, reduces composite
/// chains, removes needless phis and unused values, and numbers values so that each is computed once. Loads of memory
/// that never changes are numbered too. It knows which way branches went, and ignores edges that are never taken.
/// Keeps: blocks and edges; a branch may get a constant condition.
[[nodiscard]] Changes simplify(Module& m, Func fn, const PassOptions& options);

}  // namespace hone
