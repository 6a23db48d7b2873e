#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// A function that is only called loses the parameters that it does not use or that always get the same constant or
/// global, and the result, or members of a struct result, that no caller uses. A result or member that is always one
/// constant or parameter is used directly by the callers. A composite that is built only to be taken apart is passed in
/// parts.
[[nodiscard]] Changes prune_signature(Module& m, Func fn);

}  // namespace hone
