// HLSL front ends treat textures, samplers and buffers as values, and leave it to the optimizer to find out which
// resource each use means.
#pragma once
#include "passes/pass_runner.h"

namespace hone {

/// Whether a call passes a pointer of another type than its parameter has, which no other pass expects.
[[nodiscard]] bool has_mismatched_calls(const Module& m);

/// Inlines, splits, promotes and unrolls until resources are named directly where they are used, and mends the
/// storage classes of pointers. The module must have been lifted with `handles_are_values`, and must be lifted again
/// without. The runner must inline everything, and not validate.
void legalize_hlsl(PassRunner& runner);

/// Throws InputError, naming it, if a resource is still held in a variable or chosen at run time.
void check_resources_are_resolved(Module& m);

}  // namespace hone
