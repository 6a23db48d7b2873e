#include "ir/memory_order.h"

#include "ir/effects.h"

namespace hone {
namespace {

constexpr int kScanLimit = 96;
constexpr int kClimbLimit = 16;

}  // namespace

MemoryOrder::MemoryOrder(Module& m, Func fn) : m_(m), cfg_(cfg_of(m, fn)), position_(m), track_of_(m) {
  uint32_t position = 0;
  instructions_.reserve(64);
  tracks_[0].reads.reserve(16);
  tracks_[0].writes.reserve(16);
  block_start_.reserve(cfg_.blocks().size() + 1);
  for (const Block block : cfg_.blocks()) {
    block_start_.push_back(++position);
    for (const Value inst : m.insts(block)) record(inst, ++position);
  }
  block_start_.push_back(++position);
  if (cfg_.has_cycle()) find_cycles();
}

void MemoryOrder::find_cycles() {
  cycle_of_block_.reserve(cfg_.blocks().size());
  uint32_t current = kNone;
  for (const Block block : cfg_.blocks()) {
    const uint32_t at = cfg_.index(block);
    while (current != kNone && cycles_[current].last < at) current = cycles_[current].outer;
    const auto from = cfg_.predecessors(block);
    if (!from.empty() && cfg_.index(from.back()) >= at) {
      const uint32_t last = cfg_.index(from.back());
      // Unstructured cycles may overlap; stretching the outer ones makes them nest.
      for (uint32_t i = current; i != kNone && cycles_[i].last < last; i = cycles_[i].outer) cycles_[i].last = last;
      cycles_.push_back({at, last, current});
      current = static_cast<uint32_t>(cycles_.size() - 1);
    }
    cycle_of_block_.push_back(current);
  }
}

void MemoryOrder::record(Value inst, uint32_t position) {
  const Op op = m_.op(inst);

  const Effects effects = effects_of(m_, inst);
  if ((effects.reads | effects.writes) == 0 && op != OpLoad) return;
  instructions_.push_back(inst);
  position_.set(inst, position);
  const bool has_paths = is_simple_access(m_, inst, effects);
  if (effects.reads != 0) {
    const Value root = has_paths ? root_of(m_, m_.operand(inst, op == OpCopy ? 1 : 0)) : Value{};
    track(root).reads.push_back({position, inst, root, effects.reads});
  }
  if (effects.writes != 0) {
    const Value root = has_paths ? root_of(m_, m_.operand(inst, 0)) : Value{};
    track(root).writes.push_back({position, inst, root, effects.writes});
  }
  // A copy may be volatile on one side and lead to a variable with its own track on the other.
  for (uint32_t side = 0; op == OpCopy && !has_paths && side < 2; ++side) {
    const Value root = root_of(m_, m_.operand(inst, side));
    Track& own = track(root);
    if (&own != tracks_.data()) (side == 0 ? own.writes : own.reads).push_back({position, inst, {}, kAllRegions});
  }
}

MemoryOrder::Track& MemoryOrder::track(Value root) {
  if (!is_local(m_, root)) return tracks_[0];
  if (track_of_[root] == 0) {
    const bool is_own = !has_complex_use(m_, root);
    if (is_own) tracks_.emplace_back();
    track_of_.set(root, is_own ? static_cast<uint32_t>(tracks_.size()) : 1);
  }
  return tracks_[track_of_[root] - 1];
}

Alias MemoryOrder::overlap(const Event& event, bool is_write, const DerefPath& path, uint64_t regions) const {
  if ((event.regions & regions) == 0 || m_.is_erased(event.inst)) return Alias::No;
  if (!event.root) return Alias::May;
  const uint32_t side = !is_write && m_.op(event.inst) == OpCopy ? 1 : 0;
  return alias(m_, DerefPath(m_, m_.operand(event.inst, side)), path);
}

// False only where `from` surely cannot get to the later block `to` without going round a cycle that holds both:
// it is in another arm of a branch.
bool MemoryOrder::reaches_directly(Block from, Block to) const {
  const uint32_t cycle = cycles_.empty() ? kNone : cycle_of_block_[cfg_.index(from)];
  if (cycle != kNone && cycles_[cycle].last < cfg_.index(to)) return true;
  for (int i = 0; i < kClimbLimit && cfg_.index(to) > cfg_.index(from); ++i) {
    const Block above = cfg_.dominator(to);
    if (cfg_.index(above) < cfg_.index(from)) return cfg_.predecessors(to).size() != 1;
    to = above;
  }
  return true;
}

// Of the cycles round `block`, the outermost whose first block is placed at or after `after`.
uint32_t MemoryOrder::outermost_cycle(Block block, uint32_t after) const {
  if (cycles_.empty()) return kNone;
  uint32_t found = kNone;
  for (uint32_t i = cycle_of_block_[cfg_.index(block)]; i != kNone && cycles_[i].first >= after; i = cycles_[i].outer) {
    found = i;
  }
  return found;
}

bool MemoryOrder::any_between(bool writes, const DerefPath& path, uint32_t from, uint32_t to,
                              Value skip_unless_reaching) {
  const uint64_t regions = region_of(m_, path.root);
  if (regions == 0) return false;
  const std::vector<Event>& events = writes ? track(path.root).writes : track(path.root).reads;
  auto event = std::ranges::upper_bound(events, from, {}, &Event::position);
  for (int seen = 0; event != events.end() && event->position < to; ++event) {
    if (++seen > kScanLimit) return true;
    if (overlap(*event, writes, path, regions) == Alias::No) continue;
    if (!skip_unless_reaching || reaches_directly(m_.block_of(event->inst), m_.block_of(skip_unless_reaching)))
      return true;
  }
  return false;
}

bool MemoryOrder::written_between(const DerefPath& path, Value from, Value to) {
  // In a cycle that `from` is not part of, what is placed after `to` can also run before it.
  const uint32_t cycle = outermost_cycle(m_.block_of(to), cfg_.index(m_.block_of(from)) + 1);
  if (cycle != kNone) return any_between(true, path, position_[from], block_start_[cycles_[cycle].last + 1], {});
  return any_between(true, path, position_[from], position_[to], to);
}

bool MemoryOrder::read_between(const DerefPath& path, Value from, Value to) {
  return any_between(false, path, position_[from], position_[to], {});
}

bool MemoryOrder::read_after(const DerefPath& path, Value from) {
  const uint32_t cycle = outermost_cycle(m_.block_of(from), 0);
  return any_between(false, path, cycle == kNone ? position_[from] : block_start_[cycles_[cycle].first], kNone, {});
}

Value MemoryOrder::last_write(const DerefPath& path, Value at) {
  const uint64_t regions = region_of(m_, path.root);
  if (regions == 0) return {};
  const std::vector<Event>& events = track(path.root).writes;
  auto event = std::ranges::lower_bound(events, position_[at], {}, &Event::position);
  for (int seen = 0; event != events.begin() && seen < kScanLimit; ++seen) {
    --event;
    if (overlap(*event, true, path, regions) != Alias::No &&
        reaches_directly(m_.block_of(event->inst), m_.block_of(at))) {
      return event->inst;
    }
  }
  return {};
}

Value MemoryOrder::next_overwrite(const DerefPath& path, Value at) {
  const std::vector<Event>& events = track(path.root).writes;
  auto event = std::ranges::upper_bound(events, position_[at], {}, &Event::position);
  for (int seen = 0; event != events.end() && seen < kScanLimit; ++event, ++seen) {
    if (event->root == path.root && overlap(*event, true, path, kAllRegions) == Alias::Covers) return event->inst;
  }
  return {};
}

}  // namespace hone
