#include "passes/propagate_constants.h"

#include "ir/cfg_edit.h"
#include "ir/constants.h"
#include "ir/value_map.h"
#include "passes/evaluate.h"
#include "passes/simplify_cfg.h"

namespace hone {
namespace {

// Whether assuming a constant for `phi` would decide a branch, or give another constant that is not just a count.
bool has_telling_use(const Module& m, Value phi) {
  for (const Use use : m.uses(phi)) {
    const Op op = m.op(use.user);
    if (op == OpBranchConditional || op == OpSwitch || (op == OpSelect && use.position == 0)) return true;
    bool folds = op >= OpConvertFToU && op <= OpBitCount && op != OpIAdd && op != OpFAdd && op != OpISub;
    m.for_each_id(use.user, [&](Value operand) { folds &= operand == phi || is_constant(m, operand); });
    if (folds) return true;
  }
  return false;
}

// Only a loop's phi that starts as a constant, and is not simply counted on, can give this pass anything new.
bool has_candidate(const Module& m, const Cfg& cfg) {
  bool found = false;
  for (const Block block : cfg.blocks()) {
    if (!has_phis(m, block) || cfg.index(cfg.predecessors(block).back()) < cfg.index(block)) continue;
    for_each_phi(m, block, [&](Value phi) {
      const Op next = m.op(incoming_value(m, phi, cfg.predecessors(block).back()));
      const bool is_counted = next == OpIAdd || next == OpFAdd || next == OpISub;
      found = found || (!is_counted && is_constant(m, incoming_value(m, phi, cfg.predecessors(block).front())) &&
                        has_telling_use(m, phi));
    });
  }
  return found;
}

class Propagator {
 public:
  Propagator(Module& m, Func fn) : m_(m), cfg_(cfg_of(m, fn)), varying_(fn), known_(m), reached_(m), taken_(m) {}

  Changes run() {
    reach(cfg_.blocks().front());
    while (!blocks_.empty() || !values_.empty()) {
      if (!blocks_.empty()) {
        for (const Value inst : m_.insts(blocks_.pop_back())) visit(inst);
        continue;
      }
      const Value changed = values_.pop_back();
      for (const Use use : m_.uses(changed)) {
        if (m_.op(use.user) == OpPhi) {
          meet(use.user, use.position);
        } else if (reached_.contains(m_.block_of(use.user))) {
          visit(use.user);
        }
      }
    }
    Changes changes = 0;
    for (const Block block : cfg_.blocks()) {
      for (const Value inst : m_.insts(block)) {
        if (!known_[inst] || known_[inst] == varying_) continue;
        m_.replace(inst, known_[inst]);
        ++changes;
      }
    }
    return changes;
  }

 private:
  // Null while nothing is known, then a constant, then `varying_`.
  Value state(Value v) const { return is_constant(m_, v) ? v : m_.block_of(v) ? known_[v] : varying_; }

  void lower_to(Value inst, Value state) {
    if (!state || known_[inst] == state || known_[inst] == varying_) return;
    known_.set(inst, known_[inst] ? varying_ : state);
    values_.push_back(inst);
  }

  void reach(Block block) {
    if (reached_.insert(block)) blocks_.push_back(block);
  }

  void meet(Value phi, uint32_t position) {
    const Value taken = taken_[m_.operand(phi, position + 1)];
    if (taken == varying_ || taken == m_.block_of(phi)) lower_to(phi, state(m_.operand(phi, position)));
  }

  void visit_branch(Value branch) {
    const Block block = m_.block_of(branch);
    const Value selector = m_.op(branch) == OpBranch ? varying_ : state(m_.operand(branch, 0));
    const Value target = selector == varying_ || !selector ? selector : branch_target(m_, branch, selector);
    if (!target || taken_[block] == target || taken_[block] == varying_) return;
    taken_.set(block, taken_[block] ? varying_ : target);
    for_each_successor(m_, block, [&](Block next) {
      if (taken_[block] == varying_ || next == target) reach(next);
    });
    for (const Use use : m_.uses(block)) {
      if (m_.op(use.user) == OpPhi) meet(use.user, use.position - 1);
    }
  }

  void visit(Value inst) {
    if (is_branch(m_.op(inst))) return visit_branch(inst);
    if (!m_.type(inst) || m_.op(inst) == OpPhi || known_[inst] == varying_) return;
    Operands operands = m_.operands(inst);
    for (Operand& operand : operands) {
      if (operand.kind != Operand::Kind::Id || m_.op(operand.value()) == OpExtInstImport) continue;
      operand = state(operand.value());
      if (m_.op(inst) == OpSelect && is_constant(m_, operands[0].value()) &&
          is_bool(m_, m_.type(operands[0].value()))) {
        return lower_to(inst, state(m_.operand(inst, m_.op(operands[0].value()) == OpConstantTrue ? 1 : 2)));
      }
      if (!operand.value()) return;
      if (operand.value() == varying_) return lower_to(inst, varying_);
    }
    const Value result = evaluate(m_, inst, operands);
    lower_to(inst, result ? result : varying_);
  }

  Module& m_;
  const Cfg& cfg_;
  Value varying_;  // any handle that is neither a constant nor a block would do
  ValueMap<Value> known_;
  ValueSet reached_;
  ValueMap<Value> taken_;  // by block: null, the one successor that it goes to, or `varying_`
  SmallVector<Block, 32> blocks_;
  SmallVector<Value, 64> values_;
};

}  // namespace

Changes propagate_constants(Module& m, Func fn) {
  const Cfg& cfg = cfg_of(m, fn);
  return cfg.has_cycle() && has_candidate(m, cfg) ? Propagator(m, fn).run() : 0;
}

}  // namespace hone
