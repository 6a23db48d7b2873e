#include "passes/simplify_cfg.h"

#include "ir/builder.h"
#include "ir/cfg_edit.h"
#include "ir/effects.h"
#include "ir/value_map.h"
#include "passes/dissolve_constructs.h"

namespace hone {
namespace {

// How a block is reached and named right now, read from its uses.
struct Role {
  Block predecessor;  // if there is exactly one
  bool has_many = false;
  Block merge_of, continue_of;
  bool is_named() const { return merge_of || continue_of; }
};

class CfgSimplifier {
 public:
  CfgSimplifier(Module& m, Func fn) : m_(m), fn_(fn) {}

  Changes run() {
    constexpr int kMostRounds = 16;
    for (int round = 0; round < kMostRounds; ++round) {
      const Changes before = changes_;
      fold_branches();
      changes_ += dissolve_constructs(m_, fn_);
      tidy_blocks();
      if (changes_ == before || m_.blocks(fn_).size() == 1) return changes_;
    }
    fold_branches();  // bypassing may have left a branch with equal targets, which SPIR-V 1.6 forbids
    return changes_;
  }

 private:
  void branch_only_to(Block block, Block target) {
    const Value branch = m_.terminator(block);
    const Value condition = m_.operand(branch, 0);
    m_.rewrite(branch, OpBranch, {target});
    if (!is_loop_header(m_, block)) clear_header(m_, block);
    erase_if_dead(m_, condition);
  }

  // A branch with no merge of its own may lead to the merge of the selection round it, which must then stay.
  bool has_early_exit(const Cfg& cfg, Block header) const {
    return std::ranges::any_of(cfg.predecessors(merge_of(m_, header)), [&](Block from) {
      uint32_t inner = 0;
      for_each_successor(m_, from,
                         [&](Block next) { inner += cfg.is_merge(next) || cfg.is_continue_target(next) ? 0 : 1; });
      return from != header && m_.op(m_.terminator(from)) != OpBranch && inner != 0;
    });
  }

  bool fold_conditional(const Cfg& cfg, Block block) {
    const Value branch = m_.terminator(block);
    const Value condition = m_.operand(branch, 0);
    const bool is_moot = m_.operand(branch, 1) == m_.operand(branch, 2);
    if (!is_moot && !is_constant(m_, condition)) return false;
    const Block target = is_moot ? Block(m_.operand(branch, 1)) : branch_target(m_, branch, condition);
    const Block dropped(m_.operand(branch, m_.operand(branch, 1) == target ? 2 : 1));
    // A loop keeps its back edge until it is dissolved, and a continue construct must always reach its own.
    if (!is_moot && is_loop_header(m_, dropped) && cfg.index(dropped) <= cfg.index(block)) return false;
    if (!is_moot && cfg.in_continue(block) && cfg.is_merge(dropped) && !is_if_header(m_, block) &&
        cfg.in_continue(dropped))
      return false;
    if (is_if_header(m_, block) && has_early_exit(cfg, block)) return false;
    branch_only_to(block, target);
    return true;
  }

  // Such a branch needs no merge only as long as its target is a case.
  bool falls_through_conditionally(const Cfg& cfg, Block header) const {
    bool found = false;
    for_each_successor(m_, header, [&](Block target) {
      if (!is_header(m_, header) || target == merge_of(m_, header)) return;
      for (const Block from : cfg.predecessors(target)) {
        found |= from != header && cfg.index(from) < cfg.index(target) && m_.op(m_.terminator(from)) != OpBranch;
      }
    });
    return found;
  }

  bool fold_switch(const Cfg& cfg, Block block) {
    const Value branch = m_.terminator(block);
    const Value selector = m_.operand(branch, 0);
    const bool is_known = is_constant(m_, selector) && !falls_through_conditionally(cfg, block);
    const Block fallback = is_known ? branch_target(m_, branch, selector) : Block(m_.operand(branch, 1));
    const uint32_t case_words = bit_width(m_, m_.type(selector)) > 32 ? 3 : 2;
    Operands kept{selector, fallback};
    for (uint32_t i = 2; i < m_.operand_count(branch) && !is_known; i += case_words) {
      // Cases that fall through depend on their order, so only those that do nothing can be left to the default.
      if (m_.operand(branch, i + case_words - 1) == fallback && is_header(m_, block) && fallback == merge_of(m_, block))
        continue;
      for (uint32_t k = 0; k < case_words; ++k) kept.push_back(m_.raw_operand(branch, i + k));
    }
    if (kept.size() == 2 && !is_header(m_, block)) {
      branch_only_to(block, fallback);
    } else if (kept.size() == 2 && !is_constant(m_, selector)) {
      m_.rewrite(branch, OpSwitch, {make_index(m_, 0), fallback});
    } else if (kept.size() != m_.operand_count(branch)) {
      m_.rewrite(branch, OpSwitch, kept);
    } else {
      return false;
    }
    return true;
  }

  void fold_branches() {
    const Cfg& cfg = cfg_of(m_, fn_);
    const Changes before = changes_;
    for (const Block block : cfg.blocks()) {
      const Op op = m_.op(m_.terminator(block));
      if (op == OpBranchConditional ? fold_conditional(cfg, block) : op == OpSwitch && fold_switch(cfg, block))
        ++changes_;
    }
    if (changes_ != before) remove_unreachable_blocks(m_, fn_);
  }

  // Stops at the second predecessor: what is wanted of a wide join is in the Cfg.
  Role role_of(Block block) const {
    Role role;
    for (const Use use : m_.uses(block)) {
      if (m_.op(use.user) == OpLabel) (use.position == 0 ? role.merge_of : role.continue_of) = Block(use.user);
      if (!is_branch(m_.op(use.user)) || m_.block_of(use.user) == role.predecessor) continue;
      if (role.predecessor) return {{}, true, {}, {}};
      role.predecessor = m_.block_of(use.user);
    }
    return role;
  }

  bool is_named(Block block) const { return named_.contains(block); }

  bool fuse_with_successor(Block block) {
    const Value branch = m_.terminator(block);
    if (m_.op(branch) != OpBranch) return false;
    const Block next(m_.operand(branch, 0));
    if (cfg_->predecessors(next).size() > 1 && is_named(next)) return false;
    const Role role = role_of(next);
    if (role.predecessor != block || role.merge_of || next == block || is_loop_header(m_, next)) return false;
    const Op last = m_.op(m_.terminator(next));
    if (is_loop_header(m_, block) && (is_header(m_, next) || (last != OpBranch && last != OpBranchConditional)))
      return false;
    if (role.continue_of) {
      if (!m_.features.structured) return false;
      const bool is_own_header = block == role.continue_of;
      if (!is_own_header && (is_named(block) || cfg_->scope(block) != role.continue_of)) return false;
      // A loop header that is its own continue target must be the loop's only block.
      if (is_own_header && (is_named(block) || !branches_to(next, block))) return false;
      if (!is_own_header) named_.insert(block);
    }
    fuse_blocks(m_, block, next);
    return true;
  }

  bool branches_to(Block from, Block to) const {
    bool found = false;
    for_each_successor(m_, from, [&](Block next) { found |= next == to; });
    return found;
  }

  // Makes the phis of `target` forget `block`, if they take the same from `other`.
  bool merge_phi_entries(Block target, Block block, Block other) {
    constexpr uint32_t kWidestPhi = 128;
    bool are_equal = true;
    for_each_phi(m_, target, [&](Value phi) {
      are_equal = are_equal && m_.operand_count(phi) <= kWidestPhi &&
                  incoming_value(m_, phi, block) == incoming_value(m_, phi, other);
    });
    if (!are_equal) return false;
    for_each_phi(m_, target, [&](Value phi) {
      Operands entries;
      for (uint32_t i = 0; i < m_.operand_count(phi); i += 2) {
        if (m_.operand(phi, i + 1) != block) entries.append(OperandList{m_.operand(phi, i), m_.operand(phi, i + 1)});
      }
      m_.rewrite(phi, OpPhi, entries);
    });
    return true;
  }

  bool bypass_if_empty(Block block) {
    constexpr uint32_t kWidestSwitch = 1024;
    const Value branch = m_.terminator(block);
    if (m_.op(branch) != OpBranch || is_header(m_, block) || is_named(block) || !is_empty(m_, block)) return false;
    const Block target(m_.operand(branch, 0));
    const Block from = role_of(block).predecessor;
    if (!from || cfg_->index(target) <= cfg_->index(block) || m_.operand_count(m_.terminator(from)) > kWidestSwitch)
      return false;
    if (m_.features.structured && (is_switch_header(m_, from) ? target != merge_of(m_, from) : !is_named(target)))
      return false;

    if (branches_to(from, target) && !merge_phi_entries(target, block, from)) return false;
    retarget(m_, from, block, target);
    rename_phi_source(m_, block, from);
    erase_block(m_, block);
    return true;
  }

  // A selection that only one arm comes out of ends where that arm begins, and needs no merge if the other is a jump.
  bool shorten_selection(Block header) {
    const Value branch = m_.terminator(header);
    const Block merge = merge_of(m_, header);
    const Role role = role_of(merge);
    const Block arms[] = {Block(m_.operand(branch, 1)), Block(m_.operand(branch, 2))};
    if (role.has_many || role.continue_of || arms[0] == arms[1]) return false;
    const auto is_jump = [&](Block arm) { return arm != merge && is_named(arm); };
    const auto is_plain = [&](Block arm) { return !is_named(arm) && role_of(arm).predecessor == header; };

    if (role.predecessor && role.predecessor != header && m_.op(m_.terminator(role.predecessor)) != OpBranch) {
      if (!std::ranges::all_of(m_.operands(m_.terminator(role.predecessor), 1), [&](Operand next) {
            return next.kind != Operand::Kind::Id || is_named(Block(next.value()));
          }))
        return false;
    }
    if (is_jump(arms[0]) || is_jump(arms[1])) {
      if (cfg_->in_continue(header) || control_of(m_, header) != 0) return false;  // a hint would go with the merge
      clear_header(m_, header);
    } else {
      if (role.predecessor == header || !is_plain(arms[0]) || !is_plain(arms[1])) return false;
      const Block survivor = role.predecessor && cfg_->dominates(arms[0], role.predecessor) ? arms[0] : arms[1];
      m_.set_operand(header, 0, survivor);
      named_.insert(survivor);
    }
    named_.erase(merge);
    if (!role.predecessor) erase_block(m_, merge);
    return true;
  }

  // The Cfg stays as it was at the start; none of these edits makes what is read from it unsafe.
  void tidy_blocks() {
    cfg_ = &cfg_of(m_, fn_);
    named_.clear();
    for (const Block block : cfg_->blocks()) {
      if (cfg_->is_merge(block) || cfg_->is_continue_target(block)) named_.insert(block);
    }
    for (const Block block : cfg_->blocks()) {
      if (cfg_->is_reachable(block) && bypass_if_empty(block)) ++changes_;
    }
    for (const Block block : cfg_->blocks()) {
      if (m_.is_erased(block) || !cfg_->is_reachable(block)) continue;
      while (fuse_with_successor(block) ||
             (m_.features.structured && is_if_header(m_, block) && shorten_selection(block)))
        ++changes_;
    }
  }

  Module& m_;
  Func fn_;
  const Cfg* cfg_ = nullptr;
  ValueSet named_{m_};  // the merge blocks and continue targets
  Changes changes_ = 0;
};

}  // namespace

Block branch_target(const Module& m, Value branch, Value constant) {
  const uint64_t bits = constant_bits(m, constant).value_or(0);
  if (m.op(branch) == OpBranchConditional) return Block(m.operand(branch, bits != 0 ? 1 : 2));
  const uint32_t width = bit_width(m, m.type(constant));
  const uint32_t words = width > 32 ? 2 : 1;
  for (uint32_t i = 2; i < m.operand_count(branch); i += words + 1) {
    const uint64_t label = m.literal(branch, i) | (words == 2 ? uint64_t{m.literal(branch, i + 1)} << 32U : 0);
    if ((label & width_mask(width)) == bits) return Block(m.operand(branch, i + words));
  }
  return Block(m.operand(branch, 1));
}

Changes simplify_cfg(Module& m, Func fn) { return m.blocks(fn).size() > 1 ? CfgSimplifier(m, fn).run() : 0; }

}  // namespace hone
