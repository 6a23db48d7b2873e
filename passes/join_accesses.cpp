#include "passes/join_accesses.h"

#include <bitset>

#include "ir/effects.h"
#include "ir/memory_order.h"
#include "passes/store_groups.h"

namespace hone {
namespace {

constexpr uint32_t kMostLeaves = 32;

// Joins the loads of one object and of its parts.
class LoadJoiner {
 public:
  LoadJoiner(Module& m, Func fn) : m_(m), order_(m, fn), group_of_(m) {}

  Changes run() {
    for (const Value inst : order_.instructions()) {
      if (m_.op(inst) != OpLoad || !is_removable(effects_of(m_, inst)) || m_.has_trait(inst, ~kRelaxed)) continue;
      const Value pointer = m_.operand(inst, 0);
      if (group_of_[pointer] != 0) groups_[group_of_[pointer] - 1].loads.push_back(inst);
      if (part_index(pointer) != kNone && is_joinable(m_.operand(pointer, 0)))
        group(m_.operand(pointer, 0)).loads.push_back(inst);
    }
    for (Group& group : groups_) join(group);
    return changes_;
  }

 private:
  struct Group {
    Value whole;
    SmallVector<Value> loads;
  };

  Group& group(Value whole) {
    if (group_of_[whole] == 0) {
      groups_.push_back({whole, {}});
      group_of_.set(whole, static_cast<uint32_t>(groups_.size()));
    }
    return groups_[group_of_[whole] - 1];
  }

  uint32_t part_index(Value pointer) const {
    const int64_t index = is_child_deref(m_.op(pointer)) ? step_index(m_, pointer).value_or(-1) : -1;
    return index >= 0 && index < element_count(m_, pointee_of(m_, m_.operand(pointer, 0)))
               ? static_cast<uint32_t>(index)
               : kNone;
  }

  bool is_joinable(Value whole) const {
    const Type type = pointee_of(m_, whole);
    return is_plain_data(m_, type) && std::max(leaf_count(m_, type), element_count(m_, type)) <= kMostLeaves &&
           !is_block(m_, type) && !(is_array(m_, type) && storage_of(m_, whole) == StorageClassInput) &&
           !(is_aggregate(m_, type) && (m_.has_trait(whole, kBuiltIn) || is_only_member_of_block(whole)));
  }

  // As HLSL's constant buffers often are.
  bool is_only_member_of_block(Value whole) const {
    if (m_.op(whole) != OpDerefStruct) return false;
    const Type outer = pointee_of(m_, m_.operand(whole, 0));
    return m_.has_trait(outer, kBlock | kBufferBlock) && element_count(m_, outer) == 1;
  }

  // Each round takes the first load that is left, and all that can use its value.
  void join(Group& group) {
    constexpr int kMostRounds = 16;
    const DerefPath path(m_, group.whole);
    SmallVector<Value> rest = group.loads;
    for (int round = 0; round < kMostRounds && !rest.empty(); ++round) {
      SmallVector<Value> served;
      SmallVector<Value> others;
      for (const Value load : rest) {
        if (m_.op(load) != OpLoad) continue;
        const bool is_served =
            served.empty() || (order_.dominates(served[0], load) && !order_.written_between(path, served[0], load));
        (is_served ? served : others).push_back(load);
      }
      if (!served.empty() && pays(group.whole, served)) load_once(group.whole, served);
      rest = others;
    }
  }

  // Elsewhere, a part that the input did not read may be raced for, or lie past the end of the buffer.
  bool may_read_more(Value whole) const {
    const uint32_t storage = storage_of(m_, whole);
    const Value root = root_of(m_, whole);
    return is_own_memory(m_, whole) || storage == StorageClassOutput ||
           (region_of(m_, root) == 0 && !m_.has_trait(root, kRestrict));
  }

  bool pays(Value whole, std::span<const Value> loads) const {
    const Type type = pointee_of(m_, whole);
    const uint32_t count = element_count(m_, type);
    const bool needs_all = is_aggregate(m_, type) || !may_read_more(whole);
    std::bitset<kMostLeaves> parts;
    for (const Value load : loads) {
      if (needs_all && m_.block_of(load) != m_.block_of(loads[0])) continue;
      if (m_.operand(load, 0) == whole) return loads.size() > 1;
      parts.set(part_index(m_.operand(load, 0)));
    }
    const auto used = static_cast<uint32_t>(parts.count());
    if (storage_of(m_, whole) == StorageClassInput && is_vector(m_, type) && m_.op(whole) == OpVariable) return true;
    if (used < count && (needs_all || (is_matrix(m_, type) && 2 * used < count))) return false;
    return used >= (is_aggregate(m_, type) ? 3 : 2) || (used == 2 && m_.op(whole) == OpVariable);
  }

  // The best alignment that any of the loads shows the whole to have.
  std::optional<Access> access_for_whole(Value whole, std::span<const Value> loads) const {
    std::optional<Access> best;
    for (const Value load : loads) {
      const Value pointer = m_.operand(load, 0);
      const auto access = pointer == whole ? access_of(m_, load) : access_for_parent(m_, access_of(m_, load), pointer);
      if (access && m_.block_of(load) == m_.block_of(loads[0]) && (!best || access->alignment > best->alignment))
        best = access;
    }
    return best;
  }

  void load_once(Value whole, std::span<const Value> loads) {
    const std::optional<Access> access = access_for_whole(whole, loads);
    if (!access) return;
    const Value value = Builder(m_, loads[0]).load(whole, *access);
    if (std::ranges::all_of(loads, [&](Value load) { return m_.has_trait(load, kRelaxed); }))
      m_.set_decorations(value, m_.decorations(loads[0]));
    for (const Value load : loads) {
      const Value pointer = m_.operand(load, 0);
      if (pointer == whole) {
        m_.replace(load, value);
      } else {
        m_.rewrite(load, OpCompositeExtract, {value, lit(part_index(pointer))});
        erase_unused_derefs(m_, pointer);
      }
    }
    ++changes_;
  }

  Module& m_;
  MemoryOrder order_;
  std::vector<Group> groups_;
  ValueMap<uint32_t> group_of_;  // one more than the index
  Changes changes_ = 0;
};

// Loading the parts takes an access chain and a load for each; the whole takes an extract for each and two more at
// most.
bool narrow_load(Module& m, Value load) {
  const Value pointer = m.operand(load, 0);
  const Type type = m.type(load);
  if (!m.has_uses(load) || m.op(m.first_user(load)) != OpCompositeExtract) return false;
  const bool is_large = type_has(m, type, kHasArray) && leaf_count(m, type) > kMostLeaves;
  const bool shortens_chain = is_child_deref(m.op(pointer)) && m.has_one_use(pointer);
  if (!is_large && !(m.has_one_use(load) && (shortens_chain || is_aggregate(m, type)))) return false;
  if (!is_removable(effects_of(m, load)) || m.has_trait(load, ~kRelaxed) || !is_plain_data(m, type)) return false;
  for (const Use use : m.uses(load)) {
    if (m.op(use.user) != OpCompositeExtract) return false;
  }
  // Read where the old load read: a store may lie between it and an extract.
  Builder b(m, load);
  for (const Use use : m.uses(load)) {
    Value part = pointer;
    Access access = access_of(m, load);
    for (uint32_t i = 1; i < m.operand_count(use.user); ++i) {
      part = b.deref_child(part, m.literal(use.user, i));
      access = access_for_child(m, access, part);
    }
    const Value narrow = b.load(part, access);
    m.set_decorations(narrow, m.decorations(load));
    m.replace(use.user, narrow);
  }
  m.erase(load);
  return true;
}

// `v = a; v.x = b` is `v = insert(a, b)`, when nothing but arithmetic lies between.
bool merge_into_earlier_store(Module& m, Value store) {
  constexpr int kFarthest = 32;
  const Value pointer = m.operand(store, 0);
  if (m.op(pointer) != OpDerefArray || access_of(m, store).mask != 0) return false;
  const Value whole = m.operand(pointer, 0);
  const Type type = pointee_of(m, whole);
  const int64_t lane = step_index(m, pointer).value_or(-1);
  if (!is_vector(m, type) || lane < 0 || lane >= lane_count(m, type) || !is_plain_data(m, type)) return false;
  if (!is_simple_access(m, store, effects_of(m, store))) return false;
  const DerefPath path(m, whole);
  Value earlier = m.prev(store);
  for (int i = 0; m.op(earlier) != OpStore || m.operand(earlier, 0) != whole; ++i, earlier = m.prev(earlier)) {
    if (i == kFarthest || m.op(earlier) == OpLabel || may_write(m, earlier, path) || may_read(m, earlier, path))
      return false;
  }
  if (access_of(m, earlier).mask != 0 || !is_plain_access(m, earlier)) return false;
  const Value merged = Builder(m, store).emit(
      OpCompositeInsert, type, {m.operand(store, 1), m.operand(earlier, 1), lit(static_cast<uint32_t>(lane))});
  m.rewrite(store, OpStore, {whole, merged});
  m.erase(earlier);
  erase_unused_derefs(m, pointer);
  return true;
}

}  // namespace

Changes join_accesses(Module& m, Func fn) {
  Changes changes = 0;
  bool has_partial_loads = false;
  const auto construct = [&](const StoreGroup& group, Builder& b) {
    return group.values.size() > 1 ? b.construct(pointee_of(m, group.parent), group.values) : Value{};
  };
  for (const Block block : m.blocks(fn)) {
    uint32_t partial_stores = 0;
    for (const Value inst : m.insts(block)) {
      const Op op = m.op(inst);
      if (op != OpLoad && op != OpStore) continue;
      const bool is_partial = is_child_deref(m.op(m.operand(inst, 0)));
      if (op == OpLoad ? narrow_load(m, inst) : is_partial && merge_into_earlier_store(m, inst)) ++changes;
      has_partial_loads |= is_partial && op == OpLoad;
      partial_stores += is_partial && op == OpStore ? 1 : 0;
    }
    if (partial_stores > 1) changes += join_stores(m, block, {}, construct);
  }
  return changes + (has_partial_loads ? LoadJoiner(m, fn).run() : 0);
}

}  // namespace hone
