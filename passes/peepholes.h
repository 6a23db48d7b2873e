#pragma once
#include "ir/module.h"

namespace hone {

/// The folds that depend on types or on memory, and so do not fit the table of algebraic rules. Gives the value to
/// replace `inst` with, which may be new and is placed before it, or null.
Value apply_peepholes(Module& m, Value inst);

}  // namespace hone
