#include "passes/memory_report.h"

#include "ir/call_graph.h"
#include "ir/cfg.h"
#include "ir/debug_info.h"
#include "ir/effects.h"

namespace hone {
namespace {

// The gravest first: it would keep the variable in memory even if the others were mended.
enum Cause : uint8_t { kDynamicIndex, kVolatileUse, kAddressTaken, kArgument, kCounterIndex, kUsedByCallee, kOtherUse };

struct Finding {
  Cause cause = kOtherUse;
  Value inst;
};

// Whether unrolling could make the index a constant.
bool follows_counter(const Module& m, Value index, int depth = 4) {
  if (is_constant(m, index)) return true;
  if (m.op(index) == OpPhi) {
    bool starts_constant = false;
    m.for_each_id(index, [&](Value input) { starts_constant |= is_constant(m, input); });
    return starts_constant && is_loop_header(m, m.block_of(index));
  }
  bool follows = depth > 0 && is_componentwise(m.op(index));
  m.for_each_id(index, [&](Value operand) { follows = follows && follows_counter(m, operand, depth - 1); });
  return follows;
}

Cause cause_in(const Module& m, Value variable, Use use) {
  const Op op = m.op(use.user);
  if (op == OpDerefArray && !step_index(m, use.user))
    return follows_counter(m, m.operand(use.user, 1)) ? kCounterIndex : kDynamicIndex;
  if (op == OpFunctionCall) return kArgument;
  const bool accesses = is_access(op) && (use.position == 0 || op == OpCopy);
  if (!accesses && !is_child_deref(op)) return kAddressTaken;
  if (is_volatile(m, variable) || (accesses && !is_plain_access(m, use.user, use.position))) return kVolatileUse;
  return is_private(m, variable) && !runs_once(m, function_holding(m, use.user)) ? kUsedByCallee : kOtherUse;
}

Finding examine(const Module& m, Value variable) {
  Finding worst;
  const auto rank = [&](const Finding& finding) {
    const uint32_t line = source_line(m, finding.inst).number;
    return std::pair(finding.cause, line != 0 ? line : kNone);
  };
  for (SmallVector<Value> pending{variable}; !pending.empty();) {
    for (const Use use : m.uses(pending.pop_back())) {
      const Finding finding{cause_in(m, variable, use), use.user};
      if (!worst.inst || rank(finding) < rank(worst)) worst = finding;
      if (is_child_deref(m.op(use.user))) pending.push_back(use.user);
    }
  }
  return worst;
}

std::string function_name(const Module& m, Func fn) {
  const std::string name = m.annotations.text(m.names(fn));
  return name.empty() ? "a function" : "`" + name.substr(0, name.find('(')) + "`";  // glslang appends the parameters
}

std::string reason(const Module& m, Value variable, Finding finding) {
  switch (finding.cause) {
    case kDynamicIndex:
    case kCounterIndex:
      return m.has_flag(variable, kConstantTable) ? "is a constant table that is indexed dynamically"
                                                  : "is indexed dynamically";
    case kVolatileUse: return "is volatile";
    case kAddressTaken: return "has its address taken by Op" + std::string(op_name(m.op(finding.inst)));
    case kArgument: return "is passed to " + function_name(m, callee_of(m, finding.inst)) + ", which is not inlined";
    case kUsedByCallee:
      return "is a global used in " + function_name(m, function_holding(m, finding.inst)) + ", which is not inlined";
    case kOtherUse: break;
  }
  const Type type = pointee_of(m, variable);
  if (type_has(m, type, kHasUnknownLength)) return "has a length that is a specialization constant";
  return is_plain_data(m, type) ? "is accessed as a whole, and was not taken apart"
                                : "has a type that cannot be a value";
}

}  // namespace

std::vector<VariableInMemory> find_variables_in_memory(Module& m) {
  std::vector<VariableInMemory> found;
  const auto add = [&](Value variable) {
    if (!m.has_uses(variable)) return;
    const Type type = pointee_of(m, variable);
    if (type_has(m, type, kHasOpaque) && !type_has(m, type, kHasHandle)) return;
    const Finding finding = examine(m, variable);
    SourceLine line = source_line(m, finding.inst);
    found.push_back({m.annotations.text(m.names(variable)), reason(m, variable, finding),
                     line.file ? m.string_operand(line.file) : "", line.number});
  };
  for (const Value v : m.globals) {
    if (is_private(m, v)) add(v);
  }
  for (const Func fn : m.functions) {
    if (!m.is_defined(fn)) continue;
    for (const Value v : m.locals(fn)) {
      if (is_local(m, v)) add(v);
    }
  }
  return found;
}

}  // namespace hone
