#pragma once
#include "ir/module.h"

namespace hone {

/// Brings a function to a form that the module's SPIR-V version can express: copies become loads and stores (or
/// OpCopyMemory, if `use_copy_memory`), integer steps arithmetic, and first stores initializers, and each
/// OpSampledImage is repeated in the blocks that use it. Afterwards the function is fit only for writing.
void legalize(Module& m, Func fn, bool use_copy_memory);

}  // namespace hone
