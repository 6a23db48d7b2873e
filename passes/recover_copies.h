#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// Finds the copies that producers write as other things: a store of a whole aggregate just loaded, and a store to
/// each element of what the same element of another aggregate held. One side must be Function or Private memory.
/// Skips: sources written between load and store; volatile accesses; structs without arrays that come from or go to
///        other memory, which are smaller as one access and extracts.
[[nodiscard]] Changes recover_copies(Module& m, Func fn);

}  // namespace hone
