// What of a module's interface stays or goes at the user's word.
#pragma once
#include "ir/module.h"

namespace hone {

// Each of these marks globals so that no pass removes them.

/// Variables that have a descriptor set or binding.
void keep_bindings(Module& m);
/// What the entry points list, but for Private variables.
void keep_interface(Module& m);
void keep_spec_constants(Module& m);
/// What the application supplies to a pipeline: descriptors, push constants and vertex inputs.
void keep_pipeline_inputs(Module& m);

/// Takes off each entry point's list the variables that neither it nor its callees use, outputs included.
void remove_unused_interface_variables(Module& m);

}  // namespace hone
