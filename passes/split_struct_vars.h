#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// A variable that is a struct, or arrays of structs, becomes a variable for each leaf member that is used, wrapped in
/// the enclosing arrays. Dynamic indices are no obstacle. With a null `fn`, does this for Private variables.
/// Skips: what gather_splittable() refuses; variables whose whole-object accesses would expand past the budget.
[[nodiscard]] Changes split_struct_vars(Module& m, Func fn, const PassOptions& options);

}  // namespace hone
