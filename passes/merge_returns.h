#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// Whether merge_returns() can do its work: no pointer or opaque value would need a phi that it cannot have.
[[nodiscard]] bool can_merge_returns(Module& m, Func fn);

/// Leaves a function with structured control flow at most one return, outside all constructs, so that it can be
/// inlined. The body goes into a wrapper that returns break from; each loop or switch on the way passes a flag on.
Changes merge_returns(Module& m, Func fn);

}  // namespace hone
