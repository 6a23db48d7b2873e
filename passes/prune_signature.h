#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// A function that is only called loses the parameters that it does not use or that always get the same constant or
/// global, and the result, or members of a struct result, that no caller uses. A result that is always one constant
/// or parameter is used directly by the callers.
[[nodiscard]] Changes prune_signature(Module& m, Func fn);

}  // namespace hone
