// Giving specialization constants their values.
//
// Those that make plain constants return whether a type has changed with them. Such a module can be written, but must
// be lifted again before any pass runs, since types that have become equal are not yet one. They throw InputError if
// an array's length or the workgroup's size becomes less than 1.
#pragma once
#include "passes/spec_constant_values.h"

namespace hone {

/// The constants stay symbolic.
void set_default_values(Module& m, std::span<const SpecValue> values);
/// Makes each scalar specialization constant a plain one, with its default value.
[[nodiscard]] bool freeze_spec_constants(Module& m);
/// Folds the specialization constant operations and composites whose results are known.
/// Skips: what evaluate() does, such as a division by zero.
[[nodiscard]] bool fold_spec_constants(Module& m);
/// Freezes just these constants at these values, the last one counting, and folds. A workgroup size that has become
/// known is stated in LocalSize too, where reflection looks for it.
[[nodiscard]] bool specialize(Module& m, std::span<const SpecValue> values);

}  // namespace hone
