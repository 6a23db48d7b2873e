#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// A variable that only ever holds one constant becomes a read-only Private variable with that initializer, and
/// all that hold the same constant become one. With a function, looks at its arrays and matrices; with a null `fn`,
/// at Private variables of any type. A read before the store gave an undefined value, so it may give the constant.
/// Skips: variables with a complex use; kernels, which have no Private storage.
[[nodiscard]] Changes share_constant_tables(Module& m, Func fn);

}  // namespace hone
