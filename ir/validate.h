#pragma once
#include "ir/module.h"

namespace hone {

/// Checks what passes must keep true: use lists, SSA, types, derefs, and SPIR-V's rules for structured control flow.
/// Throws InternalError, naming the first fault.
void validate_ir(Module& m, Func fn);
void validate_ir(Module& m);

}  // namespace hone
