#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// A Private variable that only entry points touch becomes a Function variable in each, set to its initializer first.
/// Skips: variables that any called function touches, since that may run more than once in an invocation; those with
///        a complex use; constant tables.
[[nodiscard]] Changes private_to_local(Module& m);

}  // namespace hone
