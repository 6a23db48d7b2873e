#include "ir/ssa_builder.h"

#include "ir/cfg_edit.h"
#include "ir/constants.h"
#include "ir/effects.h"

namespace hone {
namespace {

// Pointers and opaque values cannot go through a phi, so they are computed again where they are used.
bool must_repeat(const Module& m, Value value) {
  return !is_plain_data(m, m.type(value)) || is_child_deref(m.op(value));
}

}  // namespace

void SsaBuilder::begin(Type type, DecorationSet decorations) {
  type_ = type;
  decorations_ = decorations;
  sites_.clear();
  spans_.clear();
  phis_.clear();
  filled_phis_ = 0;
  site_of_block_.resize(cfg_.blocks().size());
}

uint32_t SsaBuilder::find_site(Block block) const {
  const uint32_t at = site_of_block_[cfg_.index(block)];
  return at < sites_.size() && sites_[at].block == block ? at : kNone;
}

SsaBuilder::Site& SsaBuilder::site(Block block) {
  if (const uint32_t at = find_site(block); at != kNone) return sites_[at];
  site_of_block_[cfg_.index(block)] = static_cast<uint32_t>(sites_.size());
  return sites_.emplace_back(Site{block, {}, {}});
}

void SsaBuilder::define(Block block, Value value) { site(block).at_end = value; }

void SsaBuilder::find_frontiers() {
  frontier_heads_.assign(cfg_.blocks().size(), kNone);
  for (const Block block : cfg_.blocks()) {
    if (cfg_.predecessors(block).size() < 2) continue;
    for (Block runner : cfg_.predecessors(block)) {
      if (!cfg_.is_reachable(runner)) continue;
      for (; runner != cfg_.dominator(block); runner = cfg_.dominator(runner)) {
        uint32_t& head = frontier_heads_[cfg_.index(runner)];
        if (head != kNone && frontier_links_[head].block == block) break;
        frontier_links_.push_back({block, head});
        head = static_cast<uint32_t>(frontier_links_.size() - 1);
      }
    }
  }
}

void SsaBuilder::place_joins() {
  if (frontier_heads_.empty()) find_frontiers();
  SmallVector<uint32_t, 32> by_preorder;
  for (uint32_t i = 0; i < sites_.size(); ++i) {
    by_preorder.push_back(i);
    for (uint32_t at = frontier_heads_[cfg_.index(sites_[i].block)]; at != kNone; at = frontier_links_[at].next) {
      site(frontier_links_[at].block).joins = true;
    }
  }
  const auto start = [&](uint32_t i) { return cfg_.preorder(sites_[i].block); };
  const auto end = [&](uint32_t i) { return start(i) + cfg_.subtree_size(sites_[i].block); };
  std::ranges::sort(by_preorder, {}, start);

  spans_.push_back({0, kNone});
  SmallVector<uint32_t, 32> open;
  const auto close_before = [&](uint32_t position) {
    while (!open.empty() && end(open.back()) <= position) {
      const uint32_t closed = open.pop_back();
      spans_.push_back({end(closed), open.empty() ? kNone : open.back()});
    }
  };
  for (const uint32_t i : by_preorder) {
    close_before(start(i));
    open.push_back(i);
    spans_.push_back({start(i), i});
  }
  close_before(kNone);
}

Value SsaBuilder::phi_of(uint32_t site) {
  if (!sites_[site].phi) {
    sites_[site].phi = add_phi(m_, sites_[site].block, type_, {});
    m_.set_decorations(sites_[site].phi, decorations_);
    phis_.push_back(sites_[site].phi);
  }
  return sites_[site].phi;
}

Value SsaBuilder::look_up(Block block) {
  if (!block) return make_undef(m_, type_);
  const uint32_t at = (std::ranges::upper_bound(spans_, cfg_.preorder(block), {}, &Span::start) - 1)->site;
  if (at == kNone) return make_undef(m_, type_);
  return sites_[at].at_end ? m_.resolve(sites_[at].at_end) : phi_of(at);
}

void SsaBuilder::fill_phis() {
  while (filled_phis_ < phis_.size()) {
    const Value phi = phis_[filled_phis_++];
    Operands entries;
    for (const Block from : cfg_.predecessors(m_.block_of(phi))) {
      entries.push_back(cfg_.is_reachable(from) ? look_up(from) : phi);
      entries.push_back(from);
    }
    m_.rewrite(phi, OpPhi, entries);
  }
}

Value SsaBuilder::value_at_start(Block block) {
  if (sites_.size() == 1 && sites_[0].block != block && cfg_.dominates(sites_[0].block, block)) {
    return m_.resolve(sites_[0].at_end);
  }
  if (spans_.empty()) place_joins();
  const uint32_t at = find_site(block);
  const Value value = at != kNone && sites_[at].joins ? phi_of(at) : look_up(cfg_.dominator(block));
  fill_phis();
  return value;
}

Value SsaBuilder::value_at_end(Block block) {
  const uint32_t at = find_site(block);
  return at != kNone && sites_[at].at_end ? m_.resolve(sites_[at].at_end) : value_at_start(block);
}

bool is_repairable(const Module& m, Value value) {
  if (!m.type(value) || !must_repeat(m, value)) return true;
  const Op op = m.op(value);
  if (op != OpPhi && op != OpFunctionCall && is_pure(effects_of(m, value))) return true;
  for (const Use use : m.uses(value)) {
    // A user that is repeated takes the value along to other blocks.
    const bool stays = m.block_of(use.user) == m.block_of(value) && !(m.type(use.user) && must_repeat(m, use.user));
    if (!stays) return false;
  }
  return true;
}

void repair_ssa(Module& m, Func fn) {
  const Cfg& cfg = cfg_of(m, fn);
  SsaBuilder ssa(m, cfg);
  // Backwards, so that the operands of a repeated instruction are still to be visited.
  for (size_t i = cfg.blocks().size(); i-- > 0;) {
    const Block home = cfg.blocks()[i];
    for (const Value value : m.insts_backwards(home)) {
      SmallVector<Use> stranded;
      const auto block_of_use = [&](Use use) {
        return m.op(use.user) == OpPhi ? Block(m.operand(use.user, use.position + 1)) : m.block_of(use.user);
      };
      for (const Use use : m.uses(value)) {
        if (!cfg.dominates(home, block_of_use(use))) stranded.push_back(use);
      }
      if (stranded.empty()) continue;
      ssa.begin(m.type(value), m.annotations.only(m.decorations(value), kRelaxed | kNonUniform));
      ssa.define(home, value);
      for (const Use use : stranded) {
        const Value mended = must_repeat(m, value) ? m.clone(value) : ssa.value_at_end(block_of_use(use));
        if (must_repeat(m, value))
          m.place(mended, m.op(use.user) == OpPhi ? m.terminator(block_of_use(use)) : use.user);
        m.set_operand(use.user, use.position, mended);
      }
    }
  }
}

}  // namespace hone
