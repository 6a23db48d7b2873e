#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// Recovers copies (see recover_copies), then makes a copy of an aggregate a copy for each leaf, passing through
/// arrays and matrices with a wildcard. Each side keeps its access flags.
/// Skips: copies with neither side in Function or Private memory, whose sides may overlap in part; types of unknown
///        length or of more than 1024 leaves.
[[nodiscard]] Changes split_var_copies(Module& m, Func fn);

}  // namespace hone
