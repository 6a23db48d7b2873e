#include "passes/simplify.h"

#include "ir/builder.h"
#include "ir/cfg_edit.h"
#include "ir/effects.h"
#include "ir/value_map.h"
#include "passes/algebra.h"
#include "passes/composites.h"
#include "passes/evaluate.h"
#include "passes/lanes.h"
#include "passes/peepholes.h"
#include "passes/simplify_cfg.h"
#include "passes/speculation.h"
#include "passes/value_table.h"

namespace hone {
namespace {

constexpr uint32_t kCheapToHoist = 2;  // see Speculation::cost()

class Simplifier {
 public:
  Simplifier(Module& m, Func fn, const PassOptions& options)
      : m_(m),
        cfg_(cfg_of(m, fn)),
        options_(options),
        table_(m, 64 + 8 * cfg_.blocks().size()),
        never_runs_(m),
        decided_in_(m) {}

  Changes run() {
    for (const Block block : cfg_.blocks()) {
      if (!enter(block)) continue;
      for (const Value inst : m_.insts(block)) visit(inst);
      const Value last = m_.terminator(block);
      if ((m_.op(last) == OpBranchConditional || m_.op(last) == OpSwitch) && constant_bits(m_, m_.operand(last, 0)))
        only_target_.set(block, branch_target(m_, last, m_.operand(last, 0)));
    }
    // Their back edges have been simplified since they were visited.
    for (const Block header : loop_headers_) for_each_phi(m_, header, [&](Value phi) { visit(phi); });
    return changes_;
  }

 private:
  bool is_taken(Block from, Block to) const {
    return !never_runs_.contains(from) && (!only_target_[from] || only_target_[from] == to);
  }

  // Whether the block can run. Notes what a branch to it says about the branch's condition.
  bool enter(Block block) {
    const auto from = cfg_.predecessors(block);
    const auto is_way_in = [&](Block source) {
      return (cfg_.index(source) < cfg_.index(block) || !m_.features.structured) && is_taken(source, block);
    };
    if (cfg_.index(block) != 0 && std::ranges::none_of(from, is_way_in)) {
      never_runs_.insert(block);
      return false;
    }
    if (!from.empty() && cfg_.index(from.back()) >= cfg_.index(block)) loop_headers_.push_back(block);
    if (from.size() == 1) {
      const Value branch = m_.terminator(from[0]);
      if (m_.op(branch) == OpBranchConditional && m_.operand(branch, 1) != m_.operand(branch, 2) &&
          !is_constant(m_, m_.operand(branch, 0))) {
        decided_in_.set(m_.operand(branch, 0), block);
      }
    }
    return true;
  }

  // Makes operand `i` a constant if it is the condition of a branch on the way here.
  bool use_known_condition(Value inst, uint32_t i) {
    const Value condition = m_.operand(inst, i);
    const Block arm(decided_in_[condition]);
    if (!arm || !cfg_.dominates(arm, m_.block_of(inst))) return false;
    const Value branch = m_.terminator(cfg_.predecessors(arm)[0]);
    m_.set_operand(inst, i, make_bool(m_, m_.operand(branch, 1) == arm));
    ++changes_;
    return true;
  }

  void simplify_branch(Value branch) {
    while (m_.op(m_.operand(branch, 0)) == OpLogicalNot) {
      const Value negation = m_.operand(branch, 0);
      Operands operands = m_.operands(branch);
      operands[0] = m_.operand(negation, 0);
      std::swap(operands[1], operands[2]);
      if (operands.size() == 5) std::swap(operands[3], operands[4]);
      m_.rewrite(branch, OpBranchConditional, operands);
      erase_if_dead(m_, negation);
      ++changes_;
    }
    use_known_condition(branch, 0);
  }

  // The one value that reaches a loop's phi through any web of phis inside the loop, if there is only one.
  Value only_input_of_cycle(Value phi) const {
    constexpr uint32_t kLargestWeb = 24;
    SmallVector<Value, kLargestWeb> web{phi};
    Value only;
    for (uint32_t k = 0; k < web.size(); ++k) {
      for (uint32_t i = 0; i < m_.operand_count(web[k]); i += 2) {
        const Value input = m_.operand(web[k], i);
        if (m_.op(input) == OpPhi && cfg_.index(m_.block_of(input)) >= cfg_.index(m_.block_of(phi))) {
          if (web.contains(input)) continue;
          if (web.size() == kLargestWeb || m_.block_of(input) == m_.block_of(phi)) return {};
          web.push_back(input);
        } else if (only && input != only) {
          return {};
        } else {
          only = input;
        }
      }
    }
    return only;
  }

  Value fold_phi(Value phi) {
    const Block block = m_.block_of(phi);
    Value only;
    Value undefined;
    for (uint32_t i = 0; i < m_.operand_count(phi); i += 2) {
      const Value input = m_.operand(phi, i);
      if (input == phi || input == only || !is_taken(Block(m_.operand(phi, i + 1)), block)) continue;
      if (is_undef(m_, input)) {
        undefined = input;
      } else if (only) {
        only = cfg_.index(cfg_.predecessors(block).back()) >= cfg_.index(block) ? only_input_of_cycle(phi) : Value{};
        if (!only) return {};
        break;
      } else {
        only = input;
      }
    }
    if (!only) return undefined;
    return m_.block_of(only) != block && is_available(m_, cfg_, only, block) ? only : Value{};
  }

  Value fold(Value inst) {
    const Op op = m_.op(inst);
    if (op == OpPhi) return fold_phi(inst);
    if (op == OpCompositeExtract || op == OpCopyLogical || is_lane_shuffling(op)) return fold_composite(m_, inst);
    if (op == OpDerefStruct || op == OpFunctionCall) return {};
    if (op == OpSelect || op == OpLogicalNot || op == OpLogicalAnd || op == OpLogicalOr) {
      for (uint32_t i = 0; i < (op == OpSelect ? 1 : m_.operand_count(inst)); ++i) use_known_condition(inst, i);
    }
    const uint32_t first = op == OpExtInst ? 2 : 0;
    if (first < m_.operand_count(inst) && m_.is_id(inst, first) && is_constant(m_, m_.operand(inst, first))) {
      if (const Value constant = evaluate(m_, inst, m_.operands(inst))) return constant;
    }
    const Value rewritten = apply_algebra(m_, inst);
    return rewritten ? rewritten : apply_peepholes(m_, inst);
  }

  void replace(Value inst, Value value) {
    replace_and_clean(m_, inst, value);
    ++changes_;
  }

  // Whether nothing that fold() looks at has changed since an earlier sweep. An edit reaches as far as the users of
  // the users, which is as deep as rules look.
  bool is_settled(Value inst) {
    const Op op = m_.op(inst);
    if (!m_.has_flag(inst, kSettled)) {
      for (const Use use : m_.uses(inst)) {
        if (!m_.has_flag(use.user, kSettled)) continue;
        near_edit_.insert(use.user);
        for (const Use further : m_.uses(use.user)) near_edit_.insert(further.user);
      }
      return false;
    }
    const bool depends_on_branches = op == OpPhi || (op >= OpLogicalOr && op <= OpSelect);
    return !depends_on_branches && !near_edit_.contains(inst);
  }

  void visit(Value inst) {
    if (!m_.type(inst)) {
      if (m_.op(inst) == OpBranchConditional) simplify_branch(inst);
      return;
    }
    if (!m_.has_uses(inst)) {
      changes_ += erase_if_dead(m_, inst) ? 1 : 0;
      return;
    }
    if (is_settled(inst)) return number(inst);
    const uint32_t first_new = m_.node_count();
    const Value folded = fold(inst);
    const uint32_t end_new = m_.node_count();
    if (folded) replace(inst, folded);
    for (uint32_t i = first_new; i < end_new; ++i) {
      if (m_.block_of({i})) visit({i});
    }
    if (folded || m_.is_erased(inst)) return;
    m_.set_flag(inst, kSettled);
    number(inst);
  }

  // A derivative is the same only where the invocations that take part are among those that took part before.
  bool is_in_enclosing_construct(Block earlier, Block later) const {
    const Block scope = cfg_.scope(earlier);
    return !scope || cfg_.is_inside(later, scope);
  }

  // One instruction can serve two places that do not dominate one another, if it is cheap, or if it would have run
  // anyway.
  bool try_hoisting(Value earlier, Block later) {
    Block common = cfg_.common_dominator(m_.block_of(earlier), later);
    if (common == later) return false;
    for (Block loop;
         (loop = is_loop_header(m_, common) ? common : cfg_.loop(common)) && !cfg_.is_inside(later, loop);) {
      common = cfg_.dominator(loop);
    }
    bool has_operands = true;
    m_.for_each_id(earlier, [&](Value operand) { has_operands &= is_available(m_, cfg_, operand, common); });
    if (!has_operands) return false;
    const uint32_t cost = speculation_.cost(earlier, common);
    if (cost > (options_.favor_size ? 16 : kCheapToHoist)) {
      const bool is_safe =
          cost < Speculation::kNever || (m_.op(earlier) == OpLoad && is_direct(m_, m_.operand(earlier, 0)));
      if (!is_safe || !always_reaches(m_, cfg_, common, later)) return false;
    }
    m_.place(earlier, m_.terminator(common));
    return true;
  }

  void number(Value inst) {
    const Effects effects = effects_of(m_, inst);
    if ((effects.reads | effects.writes | (effects.flags & ~(kMayTrap | kDerivative))) != 0) return;
    uint32_t& entry = table_.entry(inst);
    const Value earlier{entry};
    entry = inst.index;
    if (!earlier || earlier == inst) return;
    const Block from = m_.block_of(earlier);
    const Block block = m_.block_of(inst);
    if (from != block &&
        (m_.op(inst) == OpSampledImage || !(cfg_.dominates(from, block) || try_hoisting(earlier, block)) ||
         ((effects.flags & kDerivative) != 0 && !is_in_enclosing_construct(from, block)))) {
      return;
    }
    entry = earlier.index;
    replace(inst, earlier);
  }

  Module& m_;
  const Cfg& cfg_;
  const PassOptions& options_;
  ValueTable table_;
  Speculation speculation_{m_, cfg_};
  ValueSet never_runs_;
  ValueMap<Value> only_target_{m_};  // of a block whose branch is decided
  ValueSet near_edit_{m_};
  ValueMap<Value> decided_in_;  // by condition: the latest block that only one way of a branch on it leads to
  SmallVector<Block> loop_headers_;
  Changes changes_ = 0;
};

}  // namespace

Changes simplify(Module& m, Func fn, const PassOptions& options) { return Simplifier(m, fn, options).run(); }

}  // namespace hone
