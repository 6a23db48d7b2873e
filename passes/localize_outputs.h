#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// A scalar or vector output that an entry point sets and then reads back or changes in part is kept in a local, and
/// stored once before each return.
/// Skips: stages whose outputs are read before the end; outputs that some path leaves unset, or that a callee touches.
[[nodiscard]] Changes localize_outputs(Module& m, Func fn);

}  // namespace hone
