#include "passes/share_constant_tables.h"

#include "ir/builder.h"
#include "ir/call_graph.h"

namespace hone {
namespace {

Value only_content(const Module& m, Value variable, const VariableAccesses& accesses) {
  Value content = initializer_of(m, variable);
  for (const VariableAccess access : accesses) {
    if (!access.writes(m)) continue;
    if (m.op(access.inst) != OpStore || access.pointer(m) != variable) return {};
    if (content && content != m.operand(access.inst, 1)) return {};
    content = m.operand(access.inst, 1);
  }
  return is_constant(m, content) ? content : Value{};
}

Value table_holding(Module& m, Value constant, Value variable) {
  // A scalar has too many uses to search, and its table goes with its last load anyway.
  if (!is_scalar(m, m.type(constant))) {
    for (const Use use : m.uses(constant)) {
      if (m.has_flag(use.user, kConstantTable)) return use.user;
    }
  }
  const Value table = add_global(m, StorageClassPrivate, m.type(constant), constant);
  m.set_flag(table, kConstantTable);
  m.set_names(table, m.names(variable));
  return table;
}

bool share(Module& m, Value variable) {
  VariableAccesses accesses;
  if (m.has_flag(variable, kConstantTable) || is_visible_outside(m, variable) ||
      !gather_accesses(m, variable, accesses))
    return false;
  const Value content = only_content(m, variable, accesses);
  if (!content || accesses.empty() || m.type(content) != pointee_of(m, variable)) return false;
  for (const VariableAccess access : accesses) {
    if (access.writes(m)) m.erase(access.inst);
  }
  if (m.has_uses(variable)) {
    const Value table = table_holding(m, content, variable);
    for (const Use use : m.uses(variable)) reroot(m, use, table);
  }
  m.erase(variable);
  return true;
}

}  // namespace

Changes share_constant_tables(Module& m, Func fn) {
  if (!m.features.logical) return 0;
  Changes changes = 0;
  const std::vector<Value> variables = fn ? m.locals(fn) : m.globals;  // a copy: tables are added to the globals
  for (const Value v : variables) {
    const bool is_candidate =
        fn ? is_local(m, v) && (type_has(m, pointee_of(m, v), kHasArray) || is_matrix(m, pointee_of(m, v)))
           : is_private(m, v);
    if (is_candidate && share(m, v)) ++changes;
  }
  return changes;
}

}  // namespace hone
