#pragma once
#include "ir/module.h"

namespace hone {

/// Applies the first rule of algebra_rules() that matches `inst`. Gives the value to replace it with, which may be
/// new and is placed before it, or null.
Value apply_algebra(Module& m, Value inst);

}  // namespace hone
