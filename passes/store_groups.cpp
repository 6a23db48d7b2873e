#include "passes/store_groups.h"

#include "ir/effects.h"

namespace hone {
namespace {

constexpr size_t kMostOpenGroups = 8;

class GroupFinder {
 public:
  GroupFinder(Module& m, StoreGroupFilter filter, const std::function<Value(const StoreGroup&, Builder&)>& whole_value)
      : m_(m), filter_(filter), whole_value_(whole_value) {}

  Changes run(Block block) {
    for (const Value inst : m_.insts(block)) {
      if (!open_.empty()) std::erase_if(open_, [&](const Open& group) { return disturbs(inst, group); });
      for (Value store = inst; store && m_.op(store) == OpStore;) store = add(store);
    }
    return changes_;
  }

 private:
  struct Open {
    Value parent;
    DerefPath path;
    std::vector<Value> stores;  // by part, as far as seen
    uint32_t count = 0;
  };

  bool touches_stored_part(Value pointer, const Open& group) const {
    const DerefPath path(m_, pointer);
    const Alias overlap = alias(m_, group.path, path);
    if (overlap != Alias::Covers || path.steps.size() <= group.path.steps.size()) return overlap != Alias::No;
    const int64_t part = step_index(m_, path.steps[group.path.steps.size()]).value_or(-1);
    return part < 0 || (part < std::ssize(group.stores) && group.stores[static_cast<size_t>(part)]);
  }

  bool disturbs(Value inst, const Open& group) const {
    const Effects effects = effects_of(m_, inst);
    if (((effects.reads | effects.writes) & region_of(m_, group.path.root)) == 0) return false;
    if (!is_simple_access(m_, inst, effects)) return true;
    return touches_stored_part(m_.operand(inst, 0), group) ||
           (m_.op(inst) == OpCopy && touches_stored_part(m_.operand(inst, 1), group));
  }

  // Returns the store of the whole, if this one completed it.
  Value add(Value store) {
    constexpr int64_t kLargestGap = 64;  // so that a few stores to a huge array cost little
    const Value pointer = m_.operand(store, 0);
    if (!is_child_deref(m_.op(pointer))) return {};
    const Value parent = m_.operand(pointer, 0);
    const Type type = pointee_of(m_, parent);
    if (filter_.aggregates_only && !is_aggregate(m_, type)) return {};
    const int64_t part = step_index(m_, pointer).value_or(-1);
    const uint32_t parts = element_count(m_, type);
    if (part < 0 || part >= parts || !is_plain_data(m_, type) || type_has(m_, type, kHasUnknownLength) ||
        is_block(m_, type) || parts > (is_own_memory(m_, parent) ? 4096 : 32) ||
        !is_simple_access(m_, store, effects_of(m_, store))) {
      return {};
    }
    // Drivers expect the vertices and primitives of an output to be written one by one.
    if (is_array(m_, type) && storage_of(m_, parent) == StorageClassOutput) return {};
    auto group = std::ranges::find(open_, parent, &Open::parent);
    if (group == open_.end()) {
      if (open_.size() == kMostOpenGroups) open_.erase(open_.begin());
      group = open_.insert(open_.end(), {parent, DerefPath(m_, parent), {}});
    }
    if (part > std::ssize(group->stores) + kLargestGap) return {};
    if (part >= std::ssize(group->stores)) group->stores.resize(static_cast<size_t>(part) + 1);
    group->stores[static_cast<size_t>(part)] = store;
    if (++group->count < parts) return {};
    const std::vector<Value> stores = std::move(group->stores);
    open_.erase(group);
    return join(parent, stores, store);
  }

  Value join(Value parent, const std::vector<Value>& stores, Value last) {
    const std::optional<Access> access = access_for_parent(m_, access_of(m_, stores[0]), m_.operand(stores[0], 0));
    if (!access) return {};
    StoreGroup group{parent, {}, last};
    for (const Value store : stores) group.values.push_back(m_.operand(store, 1));
    Builder b(m_, last);
    const Value whole = whole_value_(group, b);
    if (!whole) return {};
    const Value joined = b.store(parent, whole, *access);
    for (const Value store : stores) erase_with_operands(m_, store);
    ++changes_;
    return joined;
  }

  Module& m_;
  StoreGroupFilter filter_;
  const std::function<Value(const StoreGroup&, Builder&)>& whole_value_;
  std::vector<Open> open_;
  Changes changes_ = 0;
};

}  // namespace

Changes join_stores(Module& m, Block block, StoreGroupFilter filter,
                    const std::function<Value(const StoreGroup&, Builder&)>& whole_value) {
  return GroupFinder(m, filter, whole_value).run(block);
}

}  // namespace hone
