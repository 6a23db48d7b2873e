#include "ir/call_graph.h"

#include "ir/cfg.h"
#include "ir/value_map.h"

namespace hone {

std::vector<Func> callees_first(Module& m) {
  struct Edge {
    Func callee;
    uint32_t next;
  };
  std::vector<Edge> edges(1);
  ValueMap<uint32_t> first_edge(m);
  std::erase_if(m.functions, [&](Func fn) { return m.is_erased(fn); });
  for (const Func fn : m.functions) {
    for (const Use use : m.uses(fn)) {
      if (m.op(use.user) != OpFunctionCall) continue;
      const Func caller = function_holding(m, use.user);
      edges.push_back({fn, first_edge[caller]});
      first_edge.set(caller, static_cast<uint32_t>(edges.size() - 1));
    }
  }

  std::vector<Func> order;
  SmallVector<Func, 32> stack;
  ValueSet seen(m);
  for (const Func start : m.functions) {
    if (seen.insert(start)) stack.push_back(start);
    while (!stack.empty()) {
      const Func fn = stack.back();
      if (const uint32_t at = first_edge[fn]) {
        first_edge.set(fn, edges[at].next);
        if (seen.insert(edges[at].callee)) stack.push_back(edges[at].callee);
      } else if (m.is_defined(stack.pop_back())) {
        order.push_back(fn);
      }
    }
  }
  return order;
}

bool is_visible_outside(const Module& m, Value v) {
  if (m.op(v) == OpFunction && m.body(Func(v)).is_entry_point) return true;
  return m.has_flag(v, kPinned) || m.decoration(v, DecorationLinkageAttributes).has_value();
}

bool is_only_called(const Module& m, Func fn) {
  for (const Use use : m.uses(fn)) {
    if (m.op(use.user) != OpFunctionCall || use.position != 0) return false;
  }
  return !is_visible_outside(m, fn);
}

bool runs_once(const Module& m, Func fn) {
  if (!m.body(fn).is_entry_point) return false;
  for (const Use use : m.uses(fn)) {
    if (m.op(use.user) == OpFunctionCall) return false;
  }
  return !m.decoration(fn, DecorationLinkageAttributes);
}

uint32_t instruction_cost(const Module& m, Value inst) {
  const Op op = m.op(inst);
  if (is_debug_record(op)) return 0;
  if (op == OpCopy) return 2;
  // The steps on the way to the last are written as part of it.
  if (is_child_deref(op) && m.has_uses(inst) && is_child_deref(m.op(m.first_user(inst)))) return 0;
  return 1;
}

uint32_t function_cost(Module& m, Func fn) {
  auto cost = static_cast<uint32_t>(m.locals(fn).size());
  for (const Block block : m.blocks(fn)) {
    cost += is_header(m, block) ? 2 : 1;
    for (const Value inst : m.insts(block)) cost += instruction_cost(m, inst);
  }
  return cost;
}

}  // namespace hone
