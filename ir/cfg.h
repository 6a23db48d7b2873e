// Control flow as the input has it, and what is derived from it: order, dominators and constructs.
//
// A header block's operands are its merge declaration: `merge, #control` for a selection, and
// `merge, continue, #control...` for a loop. Every block can be reached, but for two kinds of stub that a header
// still names: a merge block holding only OpUnreachable, and a continue target that only branches to its header.
// A header is its own continue target only if it is the loop's one block. In kernels, merges are mere hints.
#pragma once
#include "ir/module.h"

namespace hone {

inline bool is_header(const Module& m, Block block) { return m.operand_count(block) != 0; }
inline bool is_loop_header(const Module& m, Block block) { return m.operand_count(block) > 2; }
inline bool is_switch_header(const Module& m, Block block) {
  return m.operand_count(block) == 2 && m.op(m.terminator(block)) == OpSwitch;
}
inline bool is_if_header(const Module& m, Block block) {
  return m.operand_count(block) == 2 && m.op(m.terminator(block)) == OpBranchConditional;
}
inline Block merge_of(const Module& m, Block header) { return Block(m.operand(header, 0)); }
inline Block continue_of(const Module& m, Block header) { return Block(m.operand(header, 1)); }
/// The selection or loop control mask.
inline uint32_t control_of(const Module& m, Block header) {
  return m.literal(header, is_loop_header(m, header) ? 2 : 1);
}

/// Calls `visit` with each branch target, repeats included.
template <class Visit>
void for_each_successor(const Module& m, Block block, Visit&& visit) {
  const Value branch = m.terminator(block);
  if (!is_branch(m.op(branch))) return;
  for (uint32_t i = m.op(branch) == OpBranch ? 0 : 1; i < m.operand_count(branch); ++i) {
    if (m.is_id(branch, i)) visit(Block(m.operand(branch, i)));
  }
}

/// A snapshot of one function's control flow. It may be asked about the blocks that it was built from, even
/// after edits, until cfg_of() builds it anew.
class Cfg {
 public:
  explicit Cfg(const Module& m) : m_(m) {}
  void build(Module& m, Func fn);

  /// Reverse postorder, with each construct's blocks before its continue target, and that before its merge.
  std::span<const Block> blocks() const { return order_; }
  uint32_t index(Block block) const { return m_.extra(block); }
  bool contains(Block block) const { return index(block) != kNone; }
  /// False for stubs.
  bool is_reachable(Block block) const { return at(block).reachable; }
  /// Each once, in order.
  std::span<const Block> predecessors(Block block) const {
    return {predecessors_.data() + at(block).first_predecessor, at(block).predecessor_count};
  }

  /// Null for the entry. A stub counts as dominated by its header.
  Block dominator(Block block) const { return block_at(at(block).dominator); }
  bool dominates(Block a, Block b) const { return at(b).preorder - at(a).preorder < at(a).subtree_size; }
  Block common_dominator(Block a, Block b) const {
    while (!dominates(a, b)) a = dominator(a);
    return a;
  }
  /// `block` dominates exactly those whose preorder number is in [preorder, preorder + subtree_size).
  uint32_t preorder(Block block) const { return at(block).preorder; }
  uint32_t subtree_size(Block block) const { return at(block).subtree_size; }

  /// The header of the innermost construct round `block`, not counting one that `block` heads. Null at the top.
  Block construct(Block block) const { return block_at(at(block).construct); }
  /// The same, for loops only, and for loops and switches only.
  Block loop(Block block) const { return block_at(at(block).loop); }
  Block breakable(Block block) const { return block_at(at(block).breakable); }
  /// The header of the innermost construct that the instructions of `block` run in: a loop header is in its loop.
  Block scope(Block block) const { return is_loop_header(m_, block) ? block : construct(block); }
  /// How many constructs lie round `block`.
  uint32_t depth(Block block) const { return at(block).depth; }
  /// Whether `block` is `header`, or lies inside its construct.
  bool is_inside(Block block, Block header) const {
    return index(block) >= index(header) && index(block) < index(merge_of(m_, header));
  }
  /// Whether `block` is in the continue construct of any loop.
  bool in_continue(Block block) const { return at(block).in_continue; }
  bool is_merge(Block block) const { return at(block).is_merge; }
  /// False for a loop of one block, which is its own: branching there enters the loop.
  bool is_continue_target(Block block) const { return at(block).is_continue_target; }
  /// Whether any edge leads back, structured or not.
  bool has_cycle() const { return has_cycle_; }

 private:
  struct Facts {
    uint32_t first_predecessor = 0, predecessor_count = 0;
    uint32_t first_successor = 0, successor_count = 0;
    uint32_t dominator = kNone, preorder = 0, subtree_size = 1;
    uint32_t depth = 0, construct = kNone, loop = kNone, breakable = kNone;
    bool reachable = false, placed = false, in_continue = false, is_merge = false, is_continue_target = false;
  };
  const Facts& at(Block block) const { return facts_[index(block)]; }
  Block block_at(uint32_t i) const { return i == kNone ? Block() : order_[i]; }
  void find_order(Module& m, Func fn);
  void find_edges();
  void find_constructs();
  void find_dominators();

  const Module& m_;
  std::vector<Block> order_;
  std::vector<Facts> facts_;
  std::vector<Block> predecessors_;
  std::vector<uint32_t> successors_;
  bool has_cycle_ = false;
};

/// The function's Cfg, built anew if an edge, block or header has changed.
const Cfg& cfg_of(Module& m, Func fn);

/// Whether every path from the end of `from` comes to `to`, a later block, without leaving those placed between
/// them. With `unless_killed`, paths that end the invocation do not count. False if they are far apart.
bool always_reaches(const Module& m, const Cfg& cfg, Block from, Block to, bool unless_killed = false);
/// Whether the loop's continue target is reached in any other way than by running to the end of the body.
bool has_early_continue(const Module& m, const Cfg& cfg, Block header);
/// Whether an edge to `exit`, the loop's merge or continue target, comes from a switch within the loop.
bool is_reached_from_switch(const Module& m, const Cfg& cfg, Block header, Block exit);

/// Whether the definition of `value` dominates the end of `block`.
inline bool is_available(const Module& m, const Cfg& cfg, Value value, Block block) {
  return !m.block_of(value) || cfg.dominates(m.block_of(value), block);
}

}  // namespace hone
