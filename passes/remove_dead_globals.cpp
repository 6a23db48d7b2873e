#include "passes/remove_dead_globals.h"

#include "ir/call_graph.h"
#include "ir/effects.h"
#include "ir/value_map.h"

namespace hone {
namespace {

bool is_needed_outside(const Module& m, Value v) {
  for (const Annotation decoration : m.annotations.of(m.decorations(v))) {
    if (decoration.decoration() == DecorationLinkageAttributes)
      return decoration.arguments().back() != LinkageTypeImport;
  }
  return is_visible_outside(m, v);
}

// An input, or a block with a member, that asks for per-sample shading or is passed on unread.
bool acts_by_presence(const Module& m, Value v) {
  bool found = false;
  for (const Annotation decoration : m.annotations.of(m.decorations(v)))
    found |= decoration.decoration() == DecorationSample || decoration.decoration() == DecorationPassthroughNV;
  return found;
}

// Workgroup blocks all name the same memory, so what is written to one, even by its initializer, is read from another.
bool is_overlaid(const Module& m, Value variable) {
  return storage_of(m, variable) == StorageClassWorkgroup && is_block(m, pointee_of(m, variable));
}

bool can_go_if_unused(const Module& m, Value global) {
  const Op op = m.op(global);
  if (is_needed_outside(m, global) || m.has_flag(global, kKept)) return false;
  if (op >= OpSpecConstantTrue && op <= OpSpecConstantOp) return !m.has_trait(global, kBuiltIn);
  if (op != OpVariable) return op == OpConstantSampler;
  switch (storage_of(m, global)) {
    case StorageClassInput: {
      const uint32_t built_in = m.decoration(global, DecorationBuiltIn).value_or(kNone);
      return built_in != BuiltInSampleId && built_in != BuiltInSamplePosition && !acts_by_presence(m, global) &&
             !acts_by_presence(m, strip_arrays(m, pointee_of(m, global)));
    }
    case StorageClassWorkgroup: return !is_overlaid(m, global) || !initializer_of(m, global);
    case StorageClassPrivate:
    case StorageClassUniform:
    case StorageClassUniformConstant:
    case StorageClassStorageBuffer:
    case StorageClassPushConstant:
    case StorageClassCrossWorkgroup: return true;
    default: return false;
  }
}

Changes remove_unread_writes(Module& m, Value variable) {
  const uint32_t storage = storage_of(m, variable);
  const bool is_apart =
      (storage == StorageClassPrivate || storage == StorageClassWorkgroup) && !is_overlaid(m, variable);
  if (!is_apart || is_visible_outside(m, variable)) return 0;
  VariableAccesses accesses;
  if (!gather_accesses(m, variable, accesses) ||
      !std::ranges::all_of(accesses, [&](VariableAccess access) { return access.writes(m); }))
    return 0;
  for (const VariableAccess access : accesses) erase_with_operands(m, access.inst);
  return accesses.size();
}

}  // namespace

Changes remove_dead_functions(Module& m) {
  Changes changes = 0;
  std::vector<Func> order = callees_first(m);
  std::ranges::reverse(order);
  std::ranges::copy_if(m.functions, std::back_inserter(order), [&](Func fn) { return !m.is_defined(fn); });
  for (const Func fn : order) {
    if (m.has_uses(fn) || is_needed_outside(m, fn)) continue;
    m.erase_function(fn);
    ++changes;
  }
  return changes;
}

Changes remove_dead_globals(Module& m) {
  Changes changes = remove_dead_functions(m);
  for (size_t i = m.globals.size(); i-- > 0;) {
    const Value global = m.globals[i];
    if (!can_go_if_unused(m, global)) continue;
    if (m.op(global) == OpVariable && m.has_uses(global)) changes += remove_unread_writes(m, global);
    if (m.has_uses(global)) continue;
    m.erase(global);
    ++changes;
  }
  return changes;
}

void remove_unused_spec_constants(Module& m) {
  for (size_t i = m.globals.size(); i-- > 0;) {
    const Value v = m.globals[i];
    if (m.op(v) != OpVariable && !m.has_uses(v) && can_go_if_unused(m, v)) m.erase(v);
  }
}

void remove_unreferenced_variables(Module& m) {
  ValueSet listed(m);
  for (const EntryPoint& entry : m.entry_points) {
    for (const Value v : entry.interface) listed.insert(v);
  }
  for (size_t i = m.globals.size(); i-- > 0;) {
    const Value v = m.globals[i];
    if (m.op(v) == OpVariable && !m.has_uses(v) && !listed.contains(v) && can_go_if_unused(m, v)) m.erase(v);
  }
}

}  // namespace hone
