#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// Removes the functions that nothing calls, the writes to Private and Workgroup variables that nothing reads, and
/// unused variables, inputs, resources and specialization constants. Types and constants go when the module is written.
/// Skips: outputs; what is exported; inputs that make a fragment shader run per sample; the WorkgroupSize built-in;
///        ray payloads, which may be named by location; Workgroup blocks whose initializer clears the others; what is
///        marked as kept.
[[nodiscard]] Changes remove_dead_globals(Module& m);

/// Only the first of those.
[[nodiscard]] Changes remove_dead_functions(Module& m);
/// Only the last.
void remove_unused_spec_constants(Module& m);
/// Only the variables that nothing uses and no entry point lists.
void remove_unreferenced_variables(Module& m);

}  // namespace hone
