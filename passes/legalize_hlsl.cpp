#include "passes/legalize_hlsl.h"

#include "ir/call_graph.h"
#include "ir/cfg.h"
#include "ir/debug_info.h"
#include "ir/deref.h"
#include "ir/errors.h"
#include "passes/hlsl_fixups.h"
#include "passes/remove_dead_globals.h"
#include "passes/wrap_kills.h"

namespace hone {
namespace {

using enum PassId;

// Each round unrolls one more level of loops.
constexpr int kMostRounds = 32;

bool holds_handle(const Module& m, Value variable) {
  return m.op(variable) == OpVariable && is_own_memory(m, variable) && type_has(m, pointee_of(m, variable), kHasHandle);
}

bool is_choice_of_handles(const Module& m, Value inst) {
  return (m.op(inst) == OpPhi || m.op(inst) == OpSelect) && type_has(m, m.type(inst), kHasHandle);
}

bool is_mismatched(const Module& m, Value call) {
  const std::vector<Value>& parameters = m.body(callee_of(m, call)).parameters;
  for (uint32_t i = 0; i < parameters.size() && i + 1 < m.operand_count(call); ++i) {
    if (m.type(parameters[i]) != m.type(m.operand(call, i + 1))) return true;
  }
  return false;
}

bool has_mismatched_call(const Module& m, Func fn) {
  for (const Use use : m.uses(fn)) {
    if (m.op(use.user) == OpFunctionCall && is_mismatched(m, use.user)) return true;
  }
  return false;
}

// [noinline] is a wish, which cannot be granted to a function that handles resources as values.
void allow_inlining(Module& m) {
  for (const Func fn : callees_first(m)) {
    bool is_needed = type_has(m, m.type(fn), kHasHandle) || has_mismatched_call(m, fn);
    for (const Value parameter : m.body(fn).parameters) {
      const Type type = m.type(parameter);
      is_needed |= type_has(m, m.op(type) == OpTypePointer ? pointee_of(m, parameter) : type, kHasHandle);
    }
    for (const Block block : m.blocks(fn)) {
      for (const Value inst : m.insts(block))
        m.for_each_id(inst, [&](Value operand) { is_needed |= is_private(m, operand) && holds_handle(m, operand); });
    }
    if (is_needed) m.set_literal(fn, 0, m.literal(fn, 0) & ~FunctionControlDontInlineMask);
  }
}

// A loop that picks among resources must be unrolled, whether or not it asks to be.
void ask_for_unrolling(Module& m, Func fn) {
  const Cfg& cfg = cfg_of(m, fn);
  for (const Block block : cfg.blocks()) {
    for (const Value inst : m.insts(block)) {
      const bool indexes = m.op(inst) == OpDerefArray && !step_index(m, inst) && holds_handle(m, root_of(m, inst));
      if (!indexes && !is_choice_of_handles(m, inst)) continue;
      for (Block loop = is_loop_header(m, block) ? block : cfg.loop(block); loop; loop = cfg.loop(loop))
        m.set_literal(loop, 2, (control_of(m, loop) & ~LoopControlDontUnrollMask) | LoopControlUnrollMask);
    }
  }
}

template <class Fix>
bool fix_everywhere(Module& m, Fix&& fix) {
  Changes changes = 0;
  for (const Func fn : callees_first(m)) changes += fix(m, fn);
  return changes != 0;
}

bool promote_and_fold(PassRunner& runner) {
  bool changed = false;
  for (const PassId pass : {SplitStructVars, SplitArrayVars, LowerVarsToSsa, Simplify, SimplifyCfg, RemoveDeadCode}) {
    changed |= runner.run_everywhere(pass);
    changed |= fix_everywhere(runner.module(), retype_pointers);
  }
  return changed;
}

bool resolve_the_rest(PassRunner& runner) {
  if (fix_everywhere(runner.module(), name_resources_directly) || runner.run_everywhere(PropagateConstants))
    return true;
  // A copy of an array of resources is read at its source.
  runner.run_everywhere(SplitVarCopies);
  const bool forwarded = runner.run_everywhere(ForwardLoads);
  runner.run_everywhere(LowerVarCopies);
  if (forwarded) return true;
  for (const Func fn : callees_first(runner.module())) ask_for_unrolling(runner.module(), fn);
  return runner.run_everywhere(UnrollLoops);
}

std::string quoted_name(const Module& m, Value v) {
  const std::string name = m.annotations.text(m.names(v));
  return name.empty() ? "an unnamed variable" : "'" + name + "'";
}

[[noreturn]] void reject(const Module& m, Value at, const std::string& fault) {
  const SourceLine line = source_line(m, at);
  throw InputError("cannot be legalized: " + fault +
                   (line.file ? " at " + m.string_operand(line.file) + ":" + std::to_string(line.number) : ""));
}

[[noreturn]] void reject_variable(const Module& m, Value variable) {
  reject(m, m.first_user(variable),
         quoted_name(m, variable) +
             " holds a texture, sampler or buffer, and is indexed or used in a way that does not show which");
}

void check_value(const Module& m, Value inst) {
  m.for_each_id(inst, [&](Value operand) {
    if (is_undef(m, operand) && type_has(m, m.type(operand), kHasHandle) && m.op(inst) != OpPhi)
      reject(m, inst, "Op" + std::string(op_name(m.op(inst))) + " uses a texture, sampler or buffer that is never set");
  });
  if (!is_choice_of_handles(m, inst)) return;
  if (is_pointer(m, m.type(inst)) && m.features.physical_pointers) return;  // the validator knows which may be chosen
  std::string names;
  for (const Value source : resources_behind(m, inst)) {
    const Value variable = root_of(m, m.op(source) == OpLoad ? m.operand(source, 0) : source);
    const std::string name = quoted_name(m, variable);
    if (names.find(name) == std::string::npos) names += (names.empty() ? "" : " and ") + name;
  }
  reject(m, m.has_uses(inst) ? m.first_user(inst) : inst, "a choice among " + names + " is made at run time");
}

}  // namespace

bool has_mismatched_calls(const Module& m) {
  return std::ranges::any_of(m.functions, [&](Func fn) { return has_mismatched_call(m, fn); });
}

void legalize_hlsl(PassRunner& runner) {
  Module& m = runner.module();
  std::ignore = remove_dead_functions(m);
  wrap_kills(m);
  allow_inlining(m);
  runner.run_everywhere(InlineCalls);
  fix_everywhere(m, retype_pointers);
  fix_everywhere(m, detach_texel_pointers);
  for (int round = 0; round < kMostRounds && (promote_and_fold(runner) || resolve_the_rest(runner)); ++round) {
  }
  fix_everywhere(m, interpolate_inputs_in_place);
  fix_everywhere(m, merge_interlocks);
  mend_descriptors(m);
  runner.run_everywhere(RemoveDeadCode);
  runner.run(RemoveDeadGlobals);
}

void check_resources_are_resolved(Module& m) {
  const auto check_variable = [&](Value v) {
    if (!holds_handle(m, v) || !m.has_uses(v)) return;
    if (!m.features.physical_pointers || !type_has(m, pointee_of(m, v), kHasPointer)) reject_variable(m, v);
  };
  std::ranges::for_each(m.globals, check_variable);
  for (const Func fn : callees_first(m)) {
    std::ranges::for_each(m.locals(fn), check_variable);
    for (const Block block : cfg_of(m, fn).blocks()) {
      for (const Value inst : m.insts(block)) check_value(m, inst);
    }
  }
}

}  // namespace hone
