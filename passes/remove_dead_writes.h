#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// Removes stores and copies that are certainly overwritten before any read, that write what the place already holds
/// or an undefined value, or that write a variable which is never read afterwards.
/// Skips: volatile and coherent memory; anything that a call, barrier, atomic or emit in between may look at.
/// Keeps: blocks and edges.
[[nodiscard]] Changes remove_dead_writes(Module& m, Func fn);

}  // namespace hone
