#include "passes/recover_copies.h"

#include "ir/builder.h"
#include "ir/effects.h"
#include "ir/memory_order.h"
#include "passes/composites.h"
#include "passes/store_groups.h"

namespace hone {
namespace {

bool is_plain_load(const Module& m, Value v) {
  return m.op(v) == OpLoad && is_removable(effects_of(m, v)) && !m.has_trait(v, kNonUniform);
}

Value without_copy_logical(const Module& m, Value v) { return m.op(v) == OpCopyLogical ? m.operand(v, 0) : v; }

class CopyFinder {
 public:
  CopyFinder(Module& m, Func fn) : m_(m), fn_(fn) {}

  Changes run() {
    for (const Block block : m_.blocks(fn_)) {
      changes_ += join_stores(m_, block, {.aggregates_only = true},
                              [&](const StoreGroup& group, Builder& b) { return whole_value(group, b); });
    }
    for (const Block block : m_.blocks(fn_)) {
      for (const Value inst : m_.insts(block)) {
        if (m_.op(inst) == OpStore && is_aggregate(m_, m_.type(m_.operand(inst, 1)))) turn_into_copy(inst);
      }
    }
    return changes_;
  }

 private:
  MemoryOrder& order() { return order_ ? *order_ : order_.emplace(m_, fn_); }

  // The aggregate whose elements the group stores, if there is one.
  Value whole_value(const StoreGroup& group, Builder& b) {
    const Type type = pointee_of(m_, group.parent);
    if (const Value whole = reassemble(m_, b, type, group.values, true)) return whole;

    Value source;
    Value first;
    for (uint32_t i = 0; i < group.values.size(); ++i) {
      const Value load = without_copy_logical(m_, group.values[i].value());
      if (!is_plain_load(m_, load) || m_.block_of(load) != m_.block_of(group.last)) return {};
      const Value element = m_.operand(load, 0);
      if (!is_child_deref(m_.op(element)) || step_index(m_, element) != i) return {};
      if (i == 0) source = m_.operand(element, 0), first = load;
      if (m_.operand(element, 0) != source) return {};
    }
    if (!type_has(m_, type, kHasArray) || !match_logically(m_, pointee_of(m_, source), type)) return {};
    if (region_of(m_, root_of(m_, source)) != 0 && !is_untouched_since_loads(group, source)) return {};
    const std::optional<Access> access = access_for_parent(m_, access_of(m_, first), m_.operand(first, 0));
    return access && !is_block(m_, pointee_of(m_, source)) ? b.copy_logical(b.load(source, *access), type) : Value{};
  }

  // Walks back from the group's last store until it has passed all of the loads.
  bool is_untouched_since_loads(const StoreGroup& group, Value source) {
    const DerefPath path(m_, source);
    ValueSet loads(m_);
    uint32_t remaining = 0;
    for (const Operand value : group.values) remaining += loads.insert(without_copy_logical(m_, value.value())) ? 1 : 0;
    uint32_t budget = 64 + 16 * remaining;
    for (Value inst = group.last; remaining > 0; inst = m_.prev(inst)) {
      if (budget-- == 0 || may_write(m_, inst, path)) return false;
      remaining -= loads.contains(inst) ? 1 : 0;
    }
    return true;
  }

  // Where in a loaded aggregate `value` comes from, whatever changed its layout on the way.
  bool trace_to_load(Value value, Value& load, SmallVector<uint32_t>& path) const {
    value = without_copy_logical(m_, value);
    if (m_.op(value) == OpCompositeConstruct && is_aggregate(m_, m_.type(value))) {
      for (uint32_t i = 0; i < m_.operand_count(value); ++i) {
        Value part_load;
        SmallVector<uint32_t> part_path;
        if (!trace_to_load(m_.operand(value, i), part_load, part_path) || part_path.empty() ||
            part_path.pop_back() != i)
          return false;
        if (i > 0 && (part_load != load || !std::ranges::equal(part_path, path))) return false;
        load = part_load;
        path = part_path;
      }
      return load && match_logically(m_, type_at(m_, m_.type(load), path), m_.type(value));
    }
    if (m_.op(value) != OpCompositeExtract) return m_.op(load = value) == OpLoad;
    if (!trace_to_load(m_.operand(value, 0), load, path)) return false;
    for (uint32_t i = 1; i < m_.operand_count(value); ++i) path.push_back(m_.literal(value, i));
    return true;
  }

  void turn_into_copy(Value store) {
    constexpr uint32_t kMostLeavesTraced = 1U << 16U;
    const Value target = m_.operand(store, 0);
    const Value value = m_.operand(store, 1);
    Value load;
    SmallVector<uint32_t> path;
    if (m_.op(value) == OpCompositeConstruct && leaf_count(m_, m_.type(value)) > kMostLeavesTraced) return;
    if (!trace_to_load(value, load, path)) return;
    if (!is_plain_load(m_, load) || !access_of(m_, store).is_plain() || is_volatile(m_, root_of(m_, target))) return;
    Value source = m_.operand(load, 0);
    const int own_sides = (is_own_memory(m_, target) ? 1 : 0) + (is_own_memory(m_, source) ? 1 : 0);
    if (own_sides < (type_has(m_, m_.type(value), kHasArray) ? 1 : 2)) return;
    if (region_of(m_, root_of(m_, source)) != 0 && order().written_between(DerefPath(m_, source), load, store)) return;

    Builder b(m_, store);
    Access access = access_of(m_, load);
    for (const uint32_t index : path) {
      source = b.deref_child(source, index);
      access = access_for_child(m_, access, source);
    }
    // In place, so that the order of writes stays known.
    m_.rewrite(store, OpCopy, copy_operands(target, source, access_of(m_, store), access));
    erase_if_dead(m_, value);
    ++changes_;
  }

  Module& m_;
  Func fn_;
  std::optional<MemoryOrder> order_;
  Changes changes_ = 0;
};

}  // namespace

Changes recover_copies(Module& m, Func fn) { return CopyFinder(m, fn).run(); }

}  // namespace hone
