#include "passes/wrap_kills.h"

#include <array>

#include "ir/builder.h"
#include "ir/call_graph.h"
#include "ir/cfg.h"
#include "ir/value_map.h"

namespace hone {
namespace {

void wrap(Module& m, Func fn, Value kill, Func& wrapper) {
  if (!wrapper) {
    wrapper = m.add_function(void_type(m), FunctionControlDontInlineMask);
    Builder(m, m.add_block(wrapper)).emit(m.op(kill), {}, {});
  }
  Builder(m, kill).emit(OpFunctionCall, void_type(m), {wrapper});
  is_void(m, m.type(fn)) ? m.rewrite(kill, OpReturn, {}) : m.rewrite(kill, OpReturnValue, {make_undef(m, m.type(fn))});
}

}  // namespace

void wrap_kills(Module& m) {
  ValueSet in_continue(m);
  std::array<Func, 2> wrappers;
  const std::vector<Func> functions = callees_first(m);
  for (size_t i = functions.size(); i-- > 0;) {
    const Func fn = functions[i];
    const Cfg& cfg = cfg_of(m, fn);
    const bool can_wrap = in_continue.contains(fn) && m.next(m.entry(fn)) != m.terminator(m.entry(fn)) &&
                          (is_void(m, m.type(fn)) || is_plain_data(m, m.type(fn)));
    for (const Block block : cfg.blocks()) {
      for (const Value inst : m.insts(block)) {
        const Op op = m.op(inst);
        if (op == OpFunctionCall && (in_continue.contains(fn) || cfg.in_continue(block)))
          in_continue.insert(callee_of(m, inst));
        if (can_wrap && (op == OpKill || op == OpTerminateInvocation))
          wrap(m, fn, inst, wrappers[op == OpKill ? 0 : 1]);
      }
    }
  }
}

}  // namespace hone
