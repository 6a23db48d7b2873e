#include "passes/inline_calls.h"

#include "ir/call_graph.h"
#include "ir/cfg_edit.h"
#include "ir/deref.h"
#include "ir/effects.h"
#include "ir/value_map.h"
#include "passes/merge_returns.h"
#include "passes/splice_call.h"

namespace hone {
namespace {

constexpr uint32_t kLargestCopied = 400;         // a callee above this is only ever moved
constexpr uint32_t kExhaustiveBudget = 100'000;  // instructions that copying may add to one function
constexpr uint32_t kDeepestNesting = 256;        // well within SPIR-V's limit, and validation is cubic in it
constexpr uint32_t kFrameCost = 4;               // OpFunction, OpLabel, OpReturn, OpFunctionEnd

bool forbids_inlining(const Module& m, Func fn) { return (m.literal(fn, 0) & FunctionControlDontInlineMask) != 0; }

// The callee gets a copy of what such a parameter points to.
bool is_copied_in(const Module& m, Value parameter) {
  bool found = false;
  for (const Annotation mark : m.annotations.of(m.decorations(parameter))) {
    found |= mark.decoration() == DecorationFuncParamAttr && mark.arguments()[0] == FunctionParameterAttributeByVal;
  }
  return found;
}

class Inliner {
 public:
  Inliner(Module& m, Func fn, const PassOptions& options) : m_(m), fn_(fn), options_(options), callee_of_(m) {}

  Changes run() {
    find_calls(fn_, {});
    Changes changes = 0;
    bool has_dead_ends = false;
    // Last first, so that splitting a block never moves the same instructions twice.
    while (!sites_.empty()) {
      const Site site = sites_.pop_back();
      const Value call = site.call;
      const Func fn = callee_of(m_, call);
      if (fn == fn_ || !m_.is_defined(fn) || forbids_inlining(m_, fn)) continue;
      Callee& callee = describe(fn);
      const bool is_last = callee.calls == 1 && callee.is_only_called;
      if (!(is_last || is_worth_copying(call, callee)) || !prepare(fn, callee)) continue;
      if ((site.in_continue && callee.has_dead_end) || site.depth + callee.depth > kDeepestNesting) continue;
      if (is_last) find_calls(fn, site);  // top down, so that a chain of calls moves each body once
      splice_call(m_, call, is_last);
      --callee.calls;
      has_dead_ends |= callee.has_dead_end;
      ++changes;
      if (!is_last) recount_callees_of(fn);
    }
    if (has_dead_ends) remove_unreachable_blocks(m_, fn_);
    return changes;
  }

 private:
  struct Callee {
    uint32_t calls = 0;
    uint32_t cost = 0;  // found when first needed
    uint32_t depth = 0;
    bool is_only_called = false;
    bool is_prepared = false, can_inline = false, has_dead_end = false;
  };

  struct Site {
    Value call;
    bool in_continue = false;
    uint32_t depth = 0;
  };

  void find_calls(Func fn, const Site& outer) {
    for (const Block block : m_.blocks(fn)) {
      for (const Value inst : m_.insts(block)) {
        if (m_.op(inst) != OpFunctionCall) continue;
        const Cfg& cfg = cfg_of(m_, fn);
        sites_.push_back({inst, outer.in_continue || cfg.in_continue(block), outer.depth + cfg.depth(block)});
      }
    }
  }

  Callee& describe(Func fn) {
    if (callee_of_[fn] == 0) {
      Callee& callee = callees_.emplace_back();
      for ([[maybe_unused]] const Use use : m_.uses(fn)) ++callee.calls;
      callee.is_only_called = is_only_called(m_, fn);
      callee_of_.set(fn, static_cast<uint32_t>(callees_.size()));
    }
    return callees_[callee_of_[fn] - 1];
  }

  // Copying a body has copied its calls.
  void recount_callees_of(Func fn) {
    for (const Block block : m_.blocks(fn)) {
      for (const Value inst : m_.insts(block)) {
        if (m_.op(inst) == OpFunctionCall && callee_of_[callee_of(m_, inst)] != 0)
          ++describe(callee_of(m_, inst)).calls;
      }
    }
  }

  bool prepare(Func fn, Callee& callee) {
    if (callee.is_prepared) return callee.can_inline;
    callee.is_prepared = true;
    // An untyped variable keeps its initializer, which would not run again at each call.
    callee.can_inline = std::ranges::all_of(m_.locals(fn), [&](Value v) { return m_.operand_count(v) < 3; }) &&
                        std::ranges::none_of(m_.body(fn).parameters, [&](Value v) { return is_copied_in(m_, v); }) &&
                        can_merge_returns(m_, fn);
    if (!callee.can_inline) return false;
    merge_returns(m_, fn);
    bool returns = false;
    for (const Block block : m_.blocks(fn)) {
      const Op last = m_.op(m_.terminator(block));
      returns |= is_return(last);
      if (is_header(m_, block)) callee.depth = std::max(callee.depth, cfg_of(m_, fn).depth(block) + 1);
      callee.has_dead_end |= !is_branch(last) && !is_return(last);
    }
    callee.has_dead_end |= !returns;
    return true;
  }

  // What would fold away if the constant arguments were known, and what their variables cost the caller.
  uint32_t expected_savings(Value call, Func fn) {
    ValueSet known(m_);
    uint32_t savings = 0;
    bool has_constant = false;
    for (uint32_t i = 1; i < m_.operand_count(call); ++i) {
      const Value argument = m_.operand(call, i);
      const Value parameter = m_.body(fn).parameters[i - 1];
      if (is_constant(m_, argument) || m_.op(argument) == OpCompositeConstruct) {
        for (const Use use : m_.uses(parameter))
          savings += !is_constant(m_, argument) && m_.op(use.user) == OpCompositeExtract ? 1 : 0;
      }
      if (is_constant(m_, argument)) has_constant = known.insert(parameter);
      if (m_.op(argument) == OpCompositeConstruct && !is_vector(m_, m_.type(argument)) && m_.has_one_use(argument))
        ++savings;
      if (is_local(m_, argument) && !has_complex_use(m_, parameter)) savings += kLocalArgumentSavings;
    }
    if (is_struct(m_, m_.type(call))) {
      for (const Use use : m_.uses(call)) savings += m_.op(use.user) == OpCompositeExtract ? 1 : 0;
      ++savings;
    }
    return savings + (has_constant ? folded_cost(fn, known) : 0);
  }

  uint32_t folded_cost(Func fn, ValueSet& known) {
    uint32_t savings = 0;
    const Cfg& cfg = cfg_of(m_, fn);
    for (const Block block : cfg.blocks()) {
      for (const Value inst : m_.insts(block)) {
        const Op op = m_.op(inst);
        if (op == OpBranchConditional || op == OpSwitch || op == OpSelect) {
          if (!known.contains(m_.operand(inst, 0))) continue;
          savings += op == OpSelect ? 1 : dead_arm_cost(cfg, block);
        } else if (m_.type(inst) && !is_deref(op) && is_pure(effects_of(m_, inst))) {
          bool folds = true;
          m_.for_each_id(
              inst, [&](Value v) { folds &= known.contains(v) || is_constant(m_, v) || m_.op(v) == OpExtInstImport; });
          if (folds && known.insert(inst)) ++savings;
        }
      }
    }
    return savings;
  }

  // Not knowing which arm stays, it counts all but an average one.
  uint32_t dead_arm_cost(const Cfg& cfg, Block header) const {
    if (!is_header(m_, header) || is_loop_header(m_, header)) return 2;
    uint32_t cost = 0;
    for (uint32_t i = cfg.index(header) + 1; i < cfg.index(merge_of(m_, header)); ++i) {
      for (const Value inst : m_.insts(cfg.blocks()[i])) cost += instruction_cost(m_, inst);
    }
    uint32_t arms = 0;
    for_each_successor(m_, header, [&](Block /*target*/) { ++arms; });
    return 4 + (arms > 1 ? cost * (arms - 1) / arms : 0);
  }

  bool is_worth_copying(Value call, Callee& callee) {
    const Func fn = callee_of(m_, call);
    if (callee.cost == 0) callee.cost = function_cost(m_, fn);
    if (options_.inline_everything) {
      if (growth_ + callee.cost > kExhaustiveBudget) return false;
      growth_ += callee.cost;
      return true;
    }
    if (callee.cost > kLargestCopied) return false;
    // Each call that is inlined takes its share of the function's own instructions with it.
    const uint32_t body = callee.cost - std::min(callee.cost, 2U);
    const uint32_t whole = body + kFrameCost + m_.operand_count(call) - 1;
    const uint32_t saved = 1 + expected_savings(call, fn);
    return body * callee.calls <= saved * callee.calls + (callee.is_only_called ? whole : 0);
  }

  static constexpr uint32_t kLocalArgumentSavings = 12;

  Module& m_;
  Func fn_;
  const PassOptions& options_;
  ValueMap<uint32_t> callee_of_;  // one more than the index
  std::vector<Callee> callees_;
  SmallVector<Site, 32> sites_;
  uint32_t growth_ = 0;
};

}  // namespace

Changes inline_calls(Module& m, Func fn, const PassOptions& options) {
  return m.functions.size() > 1 ? Inliner(m, fn, options).run() : 0;
}

bool awaits_inlining(const Module& m, Func fn) {
  return m.has_one_use(fn) && is_only_called(m, fn) && !forbids_inlining(m, fn);
}

}  // namespace hone
