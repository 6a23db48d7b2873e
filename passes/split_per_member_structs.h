#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// An input or output block becomes a variable for each member, which takes over its decorations and a computed
/// Location. A per-vertex or per-primitive array level is carried over to each. Of a built-in block, only the members
/// that are used remain. This changes how stages match, so it must be applied to both sides of an interface.
/// Skips: built-in blocks of tessellation, geometry and mesh stages; other arrays of blocks; blocks that are passed
///        on whole by pointer.
[[nodiscard]] Changes split_per_member_structs(Module& m);

/// The same, for one input or output.
[[nodiscard]] bool can_split_block_variable(Module& m, Value variable);
void split_block_variable(Module& m, Value variable);

}  // namespace hone
