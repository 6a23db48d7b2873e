#include "passes/private_to_local.h"

#include "ir/builder.h"
#include "ir/call_graph.h"
#include "ir/debug_info.h"

namespace hone {
namespace {

bool localize(Module& m, Value variable, ValueMap<Value>& local_in, GlobalDescriptions& descriptions) {
  VariableAccesses accesses;
  if (m.has_flag(variable, kConstantTable) || is_visible_outside(m, variable) ||
      !gather_accesses(m, variable, accesses))
    return false;
  const auto is_in_entry = [&](Value user) { return m.block_of(user) && runs_once(m, function_holding(m, user)); };
  for (const Use use : m.uses(variable)) {
    if (!is_in_entry(use.user)) return false;
  }
  local_in.clear();
  for (const Use use : m.uses(variable)) {
    const Func fn = function_holding(m, use.user);
    if (!local_in[fn]) {
      const Value local = add_local(m, fn, pointee_of(m, variable), m.decorations(variable));
      m.set_names(local, m.names(variable));
      if (const Value initializer = initializer_of(m, variable))
        Builder(m, m.next(m.entry(fn))).store(local, initializer);
      descriptions.declare_as_local(variable, fn, local);
      local_in.set(fn, local);
    }
    reroot(m, use, local_in[fn]);
  }
  m.erase(variable);
  return true;
}

}  // namespace

Changes private_to_local(Module& m) {
  Changes changes = 0;
  ValueMap<Value> local_in(m);
  GlobalDescriptions descriptions(m);
  for (size_t i = 0, count = m.globals.size(); i < count; ++i) {
    const Value global = m.globals[i];
    if (is_private(m, global) && m.has_uses(global) && localize(m, global, local_in, descriptions)) ++changes;
  }
  return changes;
}

}  // namespace hone
