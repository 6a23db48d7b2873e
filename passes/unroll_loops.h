#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// Fully unrolls loops with a known trip count where that makes no more code, where Unroll asks for it, or where it
/// makes indices constant so that a local array can leave memory; the last two within a budget.
/// Skips: DontUnroll; loops with both breaks and continues; an outer loop until the next call.
[[nodiscard]] Changes unroll_loops(Module& m, Func fn, const PassOptions& options);

}  // namespace hone
