#pragma once
#include "ir/module.h"

namespace hone {

/// The constant that `inst` gives if its operands are `operands`; null if they are not all constant, or if the result
/// is undefined, is not the same on every device that the module's float controls allow, or is not known here.
/// Floats are correctly rounded. What a GPU computes inexactly is not folded in a module with an Invariant output.
Value evaluate(Module& m, Value inst, OperandSpan operands);

}  // namespace hone
