// What the passes that split variables share.
#pragma once
#include <functional>

#include "ir/debug_info.h"
#include "ir/expand.h"
#include "passes/options.h"

namespace hone {

/// How many accesses the whole-object accesses of a variable may become. It is linear in what there already is.
inline uint64_t expansion_budget(const VariableAccesses& accesses, bool eager = true) {
  return eager ? 128 + 4 * uint64_t{accesses.size()} : 0;
}

/// Gathers the accesses of a variable that can be split at all: no complex use, no length that is a specialization
/// constant, no index in a kernel that may stray, no initializer but a plain constant, and no decoration that the
/// pieces could not keep.
bool gather_splittable(const Module& m, Value variable, VariableAccesses& accesses);
/// Erases the accesses that have a constant index out of bounds; such a load is undefined. Returns how many.
Changes drop_out_of_bounds(Module& m, VariableAccesses& accesses);
/// Replaces each access for which `expand` appends parts, and those parts in turn.
void expand_accesses(const Module& m, const VariableAccesses& accesses,
                     const std::function<void(Value inst, Instructions& parts)>& expand);

/// Whether the step at this position of a path picks a piece, rather than a place within one.
using PicksPiece = std::function<bool(uint32_t position, Value step)>;
/// Moves every access of `variable` to a piece, made when first needed, and erases it. `fn` is null for a global.
/// Each access must have a constant at all of the steps that pick.
void split_variable(Module& m, Func fn, Value variable, DebugDeclares& declares, const PicksPiece& picks);

/// Calls `split` with each local of `fn`, or each Private variable if `fn` is null, that is an aggregate or matrix
/// and no wider than the options allow.
Changes for_each_splittable(Module& m, Func fn, const PassOptions& options,
                            const std::function<bool(Value variable, DebugDeclares& declares)>& split);

}  // namespace hone
