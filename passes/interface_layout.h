// How the inputs and outputs of graphics stages lie in locations.
#pragma once
#include "ir/module.h"

namespace hone {

/// Whether the variable has the decoration, or the first member of its block has.
bool is_marked(const Module& m, Value variable, uint32_t decoration);
/// Whether a stage sees the variable as an array over vertices or primitives.
bool is_per_vertex(const Module& m, Value variable, uint32_t model);
uint32_t locations_taken(const Module& m, Type type);

}  // namespace hone
