#include "ir/cfg.h"

#include "ir/errors.h"

namespace hone {

void Cfg::build(Module& m, Func fn) {
  find_order(m, fn);
  facts_.assign(order_.size(), {});
  find_edges();
  find_constructs();
  find_dominators();
}

void Cfg::find_order(Module& m, Func fn) {
  constexpr uint32_t kOpen = kNone - 1;
  for (const Block block : m.blocks(fn)) m.set_extra(block, kNone);
  order_.clear();

  // What is finished first comes last, so the merge is visited first and the first branch target last.
  constexpr uint32_t kFinish = 1U << 31U;
  SmallVector<uint32_t, 64> stack{m.entry(fn).index};
  while (!stack.empty()) {
    const uint32_t step = stack.pop_back();
    const Block block(Value{step & ~kFinish});
    if (step >= kFinish) order_.push_back(block);
    if (m.extra(block) != kNone) continue;
    m.set_extra(block, kOpen);
    stack.push_back(step | kFinish);
    const auto visit = [&](Block next) {
      if (m.extra(next) == kNone) stack.push_back(next.index);
    };
    for_each_successor(m, block, visit);
    if (is_loop_header(m, block)) visit(continue_of(m, block));
    if (is_header(m, block)) visit(merge_of(m, block));
  }
  std::reverse(order_.begin(), order_.end());
  for (uint32_t i = 0; i < order_.size(); ++i) m.set_extra(order_[i], i);
}

void Cfg::find_edges() {
  successors_.clear();
  has_cycle_ = false;
  facts_[0].reachable = true;
  for (uint32_t i = 0; i < order_.size(); ++i) {
    facts_[i].first_successor = static_cast<uint32_t>(successors_.size());
    for_each_successor(m_, order_[i], [&](Block next) {
      Facts& target = facts_[index(next)];
      // Until the lists are laid out below, this field tells which block last branched here.
      if (target.first_predecessor == i + 1) return;
      target.first_predecessor = i + 1;
      ++target.predecessor_count;
      target.reachable |= facts_[i].reachable;
      has_cycle_ |= index(next) <= i;
      successors_.push_back(index(next));
      ++facts_[i].successor_count;
    });
  }
  predecessors_.resize(successors_.size());
  uint32_t first = 0;
  for (Facts& facts : facts_) {
    facts.first_predecessor = first;
    first += facts.predecessor_count;
    facts.predecessor_count = 0;
  }
  for (uint32_t i = 0; i < order_.size(); ++i) {
    for (uint32_t k = 0; k < facts_[i].successor_count; ++k) {
      Facts& target = facts_[successors_[facts_[i].first_successor + k]];
      predecessors_[target.first_predecessor + target.predecessor_count++] = order_[i];
    }
  }
}

void Cfg::find_constructs() {
  facts_[0].placed = true;
  for (uint32_t i = 0; i < order_.size(); ++i) {
    const Block block = order_[i];
    Facts context = facts_[i];
    // The first to name a block decides its construct. A header names its merge before any break can.
    const auto place = [&](Facts& target) -> Facts& {
      if (!target.placed) {
        target.placed = true;
        target.dominator = i;  // stands only for a stub
        target.depth = context.depth;
        target.construct = context.construct;
        target.loop = context.loop;
        target.breakable = context.breakable;
        target.in_continue = context.in_continue;
      }
      return target;
    };
    if (is_header(m_, block)) {
      place(facts_[index(merge_of(m_, block))]).is_merge = true;
      context.construct = i;
      ++context.depth;
      if (!is_if_header(m_, block)) context.breakable = i;
      if (is_loop_header(m_, block)) {
        context.loop = i;
        Facts& target = place(facts_[index(continue_of(m_, block))]);
        target.in_continue = true;
        target.is_continue_target |= continue_of(m_, block) != block;
        context.in_continue = facts_[i].in_continue;
      }
    }
    for (uint32_t k = 0; k < facts_[i].successor_count; ++k) place(facts_[successors_[facts_[i].first_successor + k]]);
  }
}

// Cooper, Harvey and Kennedy's iteration. One round settles structured code, where each cycle has one way in.
void Cfg::find_dominators() {
  const auto count = static_cast<uint32_t>(order_.size());
  for (bool first_round = true, changed = true; changed; first_round = false) {
    changed = first_round && has_cycle_ && !m_.features.structured;
    for (uint32_t i = 1; i < count; ++i) {
      if (!facts_[i].reachable) continue;
      uint32_t common = kNone;
      // Latest first, so that a wide join climbs the tree only once.
      const auto from = predecessors(order_[i]);
      for (size_t k = from.size(); k-- > 0;) {
        uint32_t other = index(from[k]);
        if (!facts_[other].reachable || (first_round && other >= i)) continue;
        if (common == kNone) common = other;
        while (common != other) {
          uint32_t& later = common > other ? common : other;
          later = facts_[later].dominator;
        }
      }
      if (common == kNone) throw InputError("a merge block or continue target is reached only from behind");
      changed |= !first_round && facts_[i].dominator != common;
      facts_[i].dominator = common;
    }
  }
  for (uint32_t i = count; i-- > 1;) {
    Facts& parent = facts_[facts_[i].dominator];
    facts_[i].preorder = parent.subtree_size;  // for now, relative to the parent
    parent.subtree_size += facts_[i].subtree_size;
  }
  for (uint32_t i = 1; i < count; ++i) facts_[i].preorder += facts_[facts_[i].dominator].preorder;
}

bool always_reaches(const Module& m, const Cfg& cfg, Block from, Block to, bool unless_killed) {
  constexpr uint32_t kMostBlocks = 48;
  const uint32_t first = cfg.index(from);
  const uint32_t last = cfg.index(to);
  bool stays = last - first <= kMostBlocks;
  for (uint32_t i = first; i < last && stays; ++i) {
    const Op end = m.op(m.terminator(cfg.blocks()[i]));
    stays = is_branch(end) || end == OpUnreachable || (unless_killed && !is_return(end));
    for_each_successor(m, cfg.blocks()[i],
                       [&](Block next) { stays &= cfg.index(next) > first && cfg.index(next) <= last; });
  }
  return stays;
}

bool has_early_continue(const Module& m, const Cfg& cfg, Block header) {
  const Block next_trip = continue_of(m, header);
  const auto from = cfg.predecessors(next_trip);
  if (next_trip == header || from.empty()) return false;
  bool is_early = from.size() > 1 || (from[0] != header && (cfg.construct(from[0]) != header || is_header(m, from[0])));
  for_each_successor(m, from[0], [&](Block next) { is_early |= next != next_trip && next != merge_of(m, header); });
  return is_early;
}

bool is_reached_from_switch(const Module& m, const Cfg& cfg, Block header, Block exit) {
  return std::ranges::any_of(cfg.predecessors(exit), [&](Block from) {
    return from != header && (cfg.breakable(from) != header || is_switch_header(m, from));
  });
}

const Cfg& cfg_of(Module& m, Func fn) {
  FunctionBody& body = m.body(fn);
  if (!body.cfg) body.cfg = std::make_shared<Cfg>(m);
  if (!body.cfg_is_current) body.cfg->build(m, fn);
  body.cfg_is_current = true;
  return *body.cfg;
}

}  // namespace hone
