#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// Replaces every copy by loads and stores with the same access flags. Leaf copies that cover a whole object are
/// joined first, so that it takes one load and one store; any other wildcard is expanded.
[[nodiscard]] Changes lower_var_copies(Module& m, Func fn);

}  // namespace hone
