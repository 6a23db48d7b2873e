#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// A function that is only called takes values where it took pointers to Function variables, and returns what it
/// wrote to them along with its result. It works on a local copy, which lower_vars_to_ssa() then removes.
/// Skips: parameters with a complex use, a dynamic index into an array, or a large type; functions where two
///        arguments of a call may be one variable; kernels, whose pointers may have escaped.
[[nodiscard]] Changes promote_parameters(Module& m, Func fn);

}  // namespace hone
