#include "passes/split_struct_vars.h"

#include "passes/variable_splitter.h"

namespace hone {
namespace {

bool holds_struct(const Module& m, Value pointer) { return is_struct(m, strip_arrays(m, pointee_of(m, pointer))); }

// A wildcard copy is written element by element once one of its sides is in pieces.
uint64_t expansion_cost(const Module& m, const VariableAccesses& accesses) {
  uint64_t cost = 0;
  for (const VariableAccess access : accesses) {
    const Value pointer = access.pointer(m);
    if (holds_struct(m, pointer) || has_wildcard(m, pointer)) cost += leaves_accessed(m, pointer);
  }
  return cost;
}

}  // namespace

Changes split_struct_vars(Module& m, Func fn, const PassOptions& options) {
  return for_each_splittable(m, fn, options, [&](Value variable, DebugDeclares& declares) {
    VariableAccesses accesses;
    if (!holds_struct(m, variable) || !gather_splittable(m, variable, accesses)) return false;
    if (expansion_cost(m, accesses) > expansion_budget(accesses, options.split_eagerly)) return false;
    expand_accesses(m, accesses, [&](Value inst, Instructions& parts) {
      if (!holds_struct(m, m.operand(inst, 0))) return;
      m.op(inst) == OpCopy ? split_copy(m, inst, parts) : expand_access(m, inst, parts);
    });
    split_variable(m, fn, variable, declares,
                   [&](uint32_t /*position*/, Value step) { return m.op(step) == OpDerefStruct; });
    return true;
  });
}

}  // namespace hone
