#include "passes/dissolve_constructs.h"

#include "ir/builder.h"
#include "ir/cfg_edit.h"
#include "passes/simplify_cfg.h"

namespace hone {
namespace {

// Each guard after the first costs a merge block, which only a few can win back as selects.
constexpr uint32_t kMostGuards = 3;

class Dissolver {
 public:
  Dissolver(Module& m, const Cfg& cfg) : m_(m), cfg_(cfg) {}

  bool dissolve_loop(Block header) {
    const Block merge = merge_of(m_, header);
    const Block next_trip = continue_of(m_, header);
    const Block latch = cfg_.predecessors(header).back();
    const Value back_edge = m_.terminator(latch);
    if (cfg_.index(latch) < cfg_.index(header)) return false;
    const bool is_stub = !cfg_.is_reachable(latch);
    if (!is_stub && (m_.op(back_edge) != OpBranchConditional || !is_constant(m_, m_.operand(back_edge, 0)) ||
                     branch_target(m_, back_edge, m_.operand(back_edge, 0)) == header)) {
      return false;
    }
    // A wrapper has one way out, where the loop had two; so one of them must be needless.
    const bool has_continues = has_early_continue(m_, cfg_, header);
    if (has_continues && cfg_.predecessors(merge).size() > 1) return false;
    const Block exit = has_continues ? next_trip : merge;
    if (is_reached_from_switch(m_, cfg_, header, exit)) return false;

    if (!is_stub) m_.rewrite(back_edge, OpBranch, {merge});
    set_wrapper(m_, header, split_block(m_, m_.terminator(header)), exit);
    return true;
  }

  // A guard is a selection, or a conditional break, that holds a way out of the wrapper. If the code after each can
  // only be reached from one place, it can be nested in that guard, and every way out becomes the end of an arm.
  bool dissolve_wrapper(Block wrapper) {
    const Block merge = merge_of(m_, wrapper);
    SmallVector<Block> guards;
    if (cfg_.predecessors(merge).size() > kMostGuards + 1) return false;
    for (const Block from : cfg_.predecessors(merge)) {
      if (from == wrapper) continue;
      const bool decides = m_.op(m_.terminator(from)) != OpBranch;
      for (Block guard = decides ? from : cfg_.construct(from); guard != wrapper; guard = cfg_.construct(guard)) {
        if (!guard || is_loop_header(m_, guard) || is_switch_header(m_, guard) || guards.size() > kMostGuards)
          return false;
        if (!guards.contains(guard)) guards.push_back(guard);
      }
    }
    if (guards.size() > kMostGuards ||
        !std::ranges::all_of(guards, [&](Block guard) { return can_nest_after(guard, guards); }))
      return false;

    struct Exit {
      Block from, within;
    };
    SmallVector<Exit> exits;
    for (const Block from : cfg_.predecessors(merge)) exits.push_back({from, from});
    std::ranges::sort(guards, std::greater(), [&](Block guard) { return cfg_.index(guard); });
    for (const Block guard : guards) {
      SmallVector<Block> joining;
      SmallVector<Exit> rest;
      for (const Exit exit : exits)
        cfg_.dominates(guard, exit.within) ? joining.push_back(exit.from) : rest.push_back(exit);
      const Block join = add_join(m_, merge, joining);
      set_selection(m_, guard, join, is_header(m_, guard) ? control_of(m_, guard) : 0);
      rest.push_back({join, guard});
      exits = rest;
    }
    const Value entry = m_.terminator(wrapper);
    m_.rewrite(entry, OpBranch, {m_.operand(entry, 1)});
    clear_header(m_, wrapper);
    return true;
  }

 private:
  bool can_nest_after(Block guard, const SmallVector<Block>& guards) const {
    if (!is_header(m_, guard)) return true;
    const auto from = cfg_.predecessors(merge_of(m_, guard));
    return from.empty() ||
           (from.size() == 1 && (guards.contains(from[0]) || m_.op(m_.terminator(from[0])) == OpBranch));
  }

  Module& m_;
  const Cfg& cfg_;
};

}  // namespace

Changes dissolve_constructs(Module& m, Func fn) {
  if (!m.features.structured) return 0;
  const Cfg& cfg = cfg_of(m, fn);
  Dissolver dissolver(m, cfg);
  Changes changes = 0;
  uint32_t first_changed = kNone;
  for (auto i = static_cast<uint32_t>(cfg.blocks().size()); i-- > 0;) {
    const Block header = cfg.blocks()[i];
    if (!is_loop_header(m, header) && !is_wrapper(m, header)) continue;
    if (cfg.index(merge_of(m, header)) > first_changed) continue;
    if (is_loop_header(m, header) ? dissolver.dissolve_loop(header) : dissolver.dissolve_wrapper(header)) {
      first_changed = i;
      ++changes;
    }
  }
  if (changes != 0) remove_unreachable_blocks(m, fn);
  return changes;
}

}  // namespace hone
