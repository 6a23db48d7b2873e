#include "passes/remove_dead_code.h"

#include "ir/cfg_edit.h"
#include "ir/effects.h"
#include "ir/value_map.h"

namespace hone {
namespace {

// A header block stands for its construct: it is live if the construct must stay.
class Liveness {
 public:
  Liveness(Module& m, const Cfg& cfg) : m_(m), cfg_(cfg), live_(m), conditionals_(m) {
    for (const Block block : cfg.blocks()) {
      const Value last = m.terminator(block);
      if (m.op(last) == OpBranchConditional && !is_header(m, block) && cfg.construct(block)) {
        conditionals_.set(last, conditionals_[cfg.construct(block)]);
        conditionals_.set(cfg.construct(block), last);
      }
    }
    for (const Block block : cfg.blocks()) seed(block);
    while (!pending_.empty()) propagate(pending_.pop_back());
  }

  bool operator[](Value v) const { return live_.contains(v); }

 private:
  void mark(Value v) {
    if (v && live_.insert(v)) pending_.push_back(v);
  }

  void seed(Block block) {
    if (!m_.features.structured && is_header(m_, block)) mark(block);
    if (is_header(m_, block) && !cfg_.is_reachable(merge_of(m_, block))) mark(block);
    for (const Value inst : m_.insts(block)) {
      const Op op = m_.op(inst);
      if (is_branch(op)) {
        if (!m_.features.structured || (!is_header(m_, block) && !cfg_.construct(block))) mark(inst);
      } else if (!is_debug_record(op) && op != OpUnreachable) {
        const Effects effects = effects_of(m_, inst);
        const bool writes_local =
            effects.writes == kFunctionRegion && is_access(op) && is_local(m_, root_of(m_, m_.operand(inst, 0)));
        if (!is_removable(effects) && !writes_local) mark(inst);
      }
    }
  }

  // The edges out of `block` must stay as they are.
  void keep_edges_from(Block block) { mark(is_header(m_, block) ? block : cfg_.construct(block)); }

  void keep_construct(Block header) {
    mark(cfg_.construct(header));
    mark(m_.terminator(header));
    for (Value branch = conditionals_[header]; branch; branch = conditionals_[branch]) mark(branch);
    // Breaks and continues decide how much of it runs.
    for (const Block from : cfg_.predecessors(merge_of(m_, header))) keep_edges_from(from);
    if (!is_loop_header(m_, header) || continue_of(m_, header) == header) return;
    for (const Block from : cfg_.predecessors(continue_of(m_, header))) keep_edges_from(from);
  }

  void keep_writes(Value pointer) {
    for (const Use use : m_.uses(pointer)) {
      const Op op = m_.op(use.user);
      if (is_child_deref(op)) keep_writes(use.user);
      if ((op == OpStore || op == OpCopy) && use.position == 0) mark(use.user);
    }
  }

  void propagate(Value v) {
    const Op op = m_.op(v);
    if (op == OpLabel) return keep_construct(Block(v));
    if (op == OpVariable) return keep_writes(v);
    const Block block = m_.block_of(v);
    if (block != last_block_) mark(cfg_.scope(last_block_ = block));
    m_.for_each_id(v, [&](Value operand) {
      if (m_.op(operand) == OpLabel) {
        if (op == OpPhi) keep_edges_from(Block(operand));
      } else if (m_.block_of(operand) || is_local(m_, operand)) {
        mark(operand);
      }
    });
  }

  Module& m_;
  const Cfg& cfg_;
  ValueSet live_;
  ValueMap<Value> conditionals_;  // lists, from each header, of the branches directly in its construct
  SmallVector<Value, 256> pending_;
  Block last_block_;
};

}  // namespace

Changes remove_dead_code(Module& m, Func fn) {
  const Cfg& cfg = cfg_of(m, fn);
  const Liveness live(m, cfg);
  Changes changes = 0;
  bool cuts_edges = false;
  for (uint32_t i = 0; i < cfg.blocks().size();) {
    const Block block = cfg.blocks()[i++];
    for (const Value inst : m.insts(block)) {
      if (live[inst] || inst == m.terminator(block) || is_debug_record(m.op(inst))) continue;
      m.erase(inst);
      ++changes;
    }
    if (!is_header(m, block) || live[block]) continue;
    const Block merge = merge_of(m, block);
    m.rewrite(m.terminator(block), OpBranch, {merge});
    clear_header(m, block);
    i = cfg.index(merge);
    cuts_edges = true;
    ++changes;
  }
  if (cuts_edges) remove_unreachable_blocks(m, fn);
  for (const Value local : m.locals(fn)) {
    if (m.has_uses(local) || m.has_flag(local, kPinned)) continue;
    m.erase(local);
    ++changes;
  }
  return changes;
}

}  // namespace hone
