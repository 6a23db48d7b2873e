#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// A loop that never goes round becomes a wrapper switch, and a wrapper that selections can stand in for becomes those.
/// Of constructs nested in one another, only the innermost changes in one call.
[[nodiscard]] Changes dissolve_constructs(Module& m, Func fn);

}  // namespace hone
