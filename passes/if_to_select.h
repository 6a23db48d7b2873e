#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// A selection whose arms are cheap and safe to run either way becomes selects, and two nested selections that
/// guard the same thing become one with a joint condition.
/// Skips: DontFlatten; arms with effects, derivatives, guarded loads or divisions; types that have no select.
[[nodiscard]] Changes if_to_select(Module& m, Func fn, const PassOptions& options);

}  // namespace hone
