// The primitives through which passes change control flow.
#pragma once
#include "ir/cfg.h"

namespace hone {

/// Calls `visit` with each phi of `block`; `visit` may erase it.
template <class Visit>
void for_each_phi(const Module& m, Block block, Visit&& visit) {
  for (const Value inst : m.insts(block)) {
    if (m.op(inst) != OpPhi) break;
    visit(inst);
  }
}
inline bool has_phis(const Module& m, Block block) { return m.op(m.next(block)) == OpPhi; }
/// The value that `phi` takes on coming from `from`.
Value incoming_value(const Module& m, Value phi, Block from);
/// A phi at the start of `block`; `entries` are pairs of value and block.
Value add_phi(Module& m, Block block, Type type, OperandSpan entries);
/// Makes the phis that name `old` as a source name `from`.
void rename_phi_source(Module& m, Block old, Block from);

inline void set_selection(Module& m, Block header, Block merge, uint32_t control = 0) {
  m.rewrite(header, OpLabel, {merge, lit(control)});
}
inline void clear_header(Module& m, Block header) { m.rewrite(header, OpLabel, {}); }
/// Ends `header` with a switch that has only a default: a construct that runs once and can be left from anywhere.
void set_wrapper(Module& m, Block header, Block body, Block merge);
inline bool is_wrapper(const Module& m, Block block) {
  return is_switch_header(m, block) && m.operand_count(m.terminator(block)) == 2;
}

/// Makes the branch at the end of `from` go to `to` where it went to `old`. Phis are the caller's business.
void retarget(Module& m, Block from, Block old, Block to);
/// Moves `first` and all after it to a new block, which takes over any selection that the old one headed.
/// The old block is left with no terminator.
Block split_block(Module& m, Value first);
/// Moves all of a loop header but its phis into the loop's body, and gives the block that now holds it.
Block split_loop_header(Module& m, Block header);
/// Makes `sources`, some predecessors of `target`, reach it through a new block with phis of its own.
Block add_join(Module& m, Block target, std::span<const Block> sources);
/// Appends `second` to `first`, its one predecessor, which only branches to it.
void fuse_blocks(Module& m, Block first, Block second);

/// Erases a block with its instructions.
void erase_block(Module& m, Block block);

/// After edges were cut: erases the blocks that cannot be reached, or makes them stubs, and mends the phis.
bool remove_unreachable_blocks(Module& m, Func fn);

/// Whether `block` holds only its terminator, debug records aside.
bool is_empty(const Module& m, Block block);

}  // namespace hone
