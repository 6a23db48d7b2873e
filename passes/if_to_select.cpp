#include "passes/if_to_select.h"

#include "ir/builder.h"
#include "ir/cfg_edit.h"
#include "passes/speculation.h"

namespace hone {
namespace {

// In the units of Speculation::cost(). A branch costs a GPU about as much as the first.
constexpr uint32_t kBudget = 12;
constexpr uint32_t kSizeBudget = 64;  // a branch costs the same few instructions however long its arms are
constexpr uint32_t kFlattenBudget = 256;

class Flattener {
 public:
  Flattener(Module& m, const Cfg& cfg, const PassOptions& options) : m_(m), options_(options), speculation_(m, cfg) {}

  bool flatten(Block header) {
    const Value branch = m_.terminator(header);
    const Block merge = merge_of(m_, header);
    const Block arms[] = {Block(m_.operand(branch, 1)), Block(m_.operand(branch, 2))};
    if (arms[0] == arms[1] || is_loop_header(m_, merge)) return false;
    uint32_t cost = 0;
    for (const Block arm : arms) {
      if (arm == merge) continue;
      const Value last = m_.terminator(arm);
      if (is_header(m_, arm) || m_.op(last) != OpBranch || m_.operand(last, 0) != merge ||
          !is_only_reached_from(arm, branch))
        return false;
      cost += cost_of(arm, header);
    }
    bool has_selects = true;
    for_each_phi(m_, merge, [&](Value phi) {
      has_selects &= Builder::can_select(m_, m_.type(phi)) && !type_has(m_, m_.type(phi), kHasArray);
      cost += is_vector(m_, m_.type(phi)) || is_scalar(m_, m_.type(phi)) ? lane_count(m_, m_.type(phi)) - 1
                                                                         : 4 * leaf_count(m_, m_.type(phi));
    });
    if (!has_selects || cost > budget(header)) return false;

    for (const Block arm : arms) {
      if (arm != merge) hoist(arm, branch);
    }
    Builder b(m_, branch);
    for_each_phi(m_, merge, [&](Value phi) {
      const auto from = [&](Block arm) { return incoming_value(m_, phi, arm == merge ? header : arm); };
      const Value select = b.select(m_.operand(branch, 0), from(arms[0]), from(arms[1]));
      if (select != from(arms[0])) m_.set_decorations(select, m_.decorations(phi));
      m_.replace(phi, select);
    });
    m_.rewrite(branch, OpBranch, {merge});
    clear_header(m_, header);
    for (const Block arm : arms) {
      if (arm != merge) erase_block(m_, arm);
    }
    fuse_blocks(m_, header, merge);
    return true;
  }

  // `if (a) { if (b) X }` is `if (a && b) X`, when both skip X with the same values.
  bool join_conditions(Block outer) {
    const Value outer_branch = m_.terminator(outer);
    const Block merge = merge_of(m_, outer);
    const uint32_t inner_side = m_.operand(outer_branch, 1) == merge ? 2 : 1;
    const Block inner(m_.operand(outer_branch, inner_side));
    if (m_.operand(outer_branch, 3 - inner_side) != merge || inner == merge || !is_if_header(m_, inner) ||
        !is_only_reached_from(inner, outer_branch))
      return false;
    const Value inner_branch = m_.terminator(inner);
    const Block inner_merge = merge_of(m_, inner);
    const Value exit = first_code(inner_merge);
    if (m_.op(exit) != OpBranch || m_.operand(exit, 0) != merge || is_header(m_, inner_merge) ||
        is_loop_header(m_, merge))
      return false;
    if (m_.operand(inner_branch, 3 - inner_side) != inner_merge || m_.operand(inner_branch, inner_side) == inner_merge)
      return false;
    if (cost_of(inner, outer) > budget(outer) || budget(inner) == 0) return false;
    bool skips_alike = true;
    for_each_phi(m_, merge, [&](Value phi) {
      Value skipped = incoming_value(m_, phi, inner_merge);
      if (m_.block_of(skipped) == inner_merge) skipped = incoming_value(m_, skipped, inner);
      skips_alike &= skipped == incoming_value(m_, phi, outer);
    });
    if (!skips_alike) return false;

    for_each_phi(m_, merge, [&](Value phi) { m_.replace(phi, incoming_value(m_, phi, inner_merge)); });
    const Value both = Builder(m_, inner_branch)
                           .emit(inner_side == 1 ? OpLogicalAnd : OpLogicalOr, bool_type(m_),
                                 {m_.operand(outer_branch, 0), m_.operand(inner_branch, 0)});
    m_.set_operand(inner_branch, 0, both);
    drop_debug_records(inner);
    m_.rewrite(outer_branch, OpBranch, {inner});
    clear_header(m_, outer);
    fuse_blocks(m_, outer, inner);
    fuse_blocks(m_, inner_merge, merge);
    return true;
  }

 private:
  uint32_t budget(Block header) const {
    if ((control_of(m_, header) & SelectionControlDontFlattenMask) != 0) return 0;
    if ((control_of(m_, header) & SelectionControlFlattenMask) != 0) return kFlattenBudget;
    return options_.favor_size ? kSizeBudget : kBudget;
  }

  bool is_only_reached_from(Block block, Value branch) const {
    for (const Use use : m_.uses(block)) {
      if (use.user != branch && m_.op(use.user) != OpPhi) return false;
    }
    return true;
  }

  Value first_code(Block block) const {
    Value inst = first_non_phi(m_, block);
    while (is_debug_record(m_.op(inst))) inst = m_.next(inst);
    return inst;
  }

  // At least 1, so that a budget of 0 allows nothing.
  uint32_t cost_of(Block block, Block header) {
    uint32_t cost = 1;
    for (Value inst = m_.next(block); inst != m_.terminator(block) && cost <= kFlattenBudget; inst = m_.next(inst)) {
      cost += speculation_.cost(inst, header);
    }
    return cost;
  }

  // What an arm said of a variable's value would no longer depend on the condition.
  void drop_debug_records(Block block) {
    for (const Value inst : m_.insts(block)) {
      if (m_.op(inst) == OpDebugValue) m_.erase(inst);
    }
  }

  void hoist(Block arm, Value anchor) {
    drop_debug_records(arm);
    while (m_.next(arm) != m_.terminator(arm)) m_.place(m_.next(arm), anchor);
  }

  Module& m_;
  const PassOptions& options_;
  Speculation speculation_;
};

}  // namespace

Changes if_to_select(Module& m, Func fn, const PassOptions& options) {
  if (!m.features.structured) return 0;
  const Cfg& cfg = cfg_of(m, fn);
  // In the order of their merges: inner selections first, and a run of them grows one block from the front.
  SmallVector<Block, 32> headers;
  for (const Block block : cfg.blocks()) {
    if (is_if_header(m, block) && cfg.is_reachable(merge_of(m, block)) && !cfg.is_continue_target(merge_of(m, block)))
      headers.push_back(block);
  }
  std::ranges::sort(headers, {}, [&](Block header) { return cfg.index(merge_of(m, header)); });
  Flattener flattener(m, cfg, options);
  Changes changes = 0;
  for (const Block original : headers) {
    const Block header(m.resolve(original));
    if (flattener.flatten(header) || flattener.join_conditions(header)) ++changes;
  }
  return changes;
}

}  // namespace hone
