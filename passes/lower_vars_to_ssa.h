#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// Every directly addressed leaf of a Function variable that no dynamic access may alias becomes SSA values with
/// pruned phis, even where other parts of its variable stay in memory. Vectors and matrices are leaves: a component
/// or column access becomes an insert or extract. Loads, stores and copies of aggregates that hold such leaves are
/// expanded within a budget. A constant index out of bounds makes a load undefined and removes a store or copy.
/// Skips: variables with a complex use; images, samplers and logical pointers that would need a phi.
/// Keeps: blocks and edges.
[[nodiscard]] Changes lower_vars_to_ssa(Module& m, Func fn);

}  // namespace hone
