#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// In an array of scalars, vectors or matrices, or a matrix, each level that is never indexed dynamically becomes
/// separate variables; other levels stay. Wildcard copies are expanded at split levels only. A constant index out of
/// bounds makes a load undefined and removes a store or copy. With a null `fn`, does this for Private variables.
/// Skips: what gather_splittable() refuses; arrays of structs; a level whose expansion would pass the budget.
[[nodiscard]] Changes split_array_vars(Module& m, Func fn, const PassOptions& options);

}  // namespace hone
