#pragma once
#include "ir/module.h"

namespace hone {

/// Whether an instruction has the number and kinds of operands that the passes which know its opcode rely on.
bool has_fitting_operands(const Module& m, Value inst);

}  // namespace hone
