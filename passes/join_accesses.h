#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// Loads and stores a vector, matrix or small aggregate once instead of part by part, and narrows a load of which
/// only one part is used.
/// Skips: whole blocks; loads that would read what the input did not from memory that others may write, or from an
///        aggregate; anything that an access in between may touch.
/// Keeps: blocks and edges.
[[nodiscard]] Changes join_accesses(Module& m, Func fn);

}  // namespace hone
