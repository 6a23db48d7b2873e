#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// A local array of vectors loses the trailing components that are never read, and any local array that is only read
/// at constant indices and written at constant indices loses the tail past the last that is read.
/// Skips: variables with a complex use, or that are loaded, stored or copied as whole arrays.
/// Keeps: blocks and edges.
[[nodiscard]] Changes shrink_vars(Module& m, Func fn);

}  // namespace hone
