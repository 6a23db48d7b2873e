#include "passes/promotable_leaves.h"

#include "ir/cfg.h"
#include "passes/path_trie.h"

namespace hone {
namespace {

// How many of the path's steps lie outside its leaf.
uint32_t leaf_depth(const Module& m, const DerefPath& path) {
  uint32_t depth = 0;
  while (depth < path.steps.size() && is_aggregate(m, pointee_of(m, m.operand(path.steps[depth], 0)))) ++depth;
  return depth;
}

// Whether some step is only known at run time. A value can stand in for a vector with such an index, but nothing
// larger.
bool is_dynamic(const Module& m, Value pointer) {
  if (!m.features.logical && is_out_of_bounds(m, pointer)) return true;
  for (; is_child_deref(m.op(pointer)); pointer = m.operand(pointer, 0)) {
    if (m.op(pointer) == OpDerefArray && !step_index(m, pointer) && !is_vector(m, pointee_of(m, m.operand(pointer, 0))))
      return true;
  }
  return false;
}

bool spans_leaves(const Module& m, Value pointer) {
  return is_aggregate(m, pointee_of(m, pointer)) || has_wildcard(m, pointer);
}

// The parts of a variable that have to stay in memory.
class PinnedParts {
 public:
  explicit PinnedParts(const Module& m) : m_(m) {}

  void add(Value pointer) {
    const DerefPath path(m_, pointer);
    uint32_t node = trie_.kRoot;
    const bool strays = !m_.features.logical && !is_direct(m_, pointer);  // see alias()
    for (uint32_t i = 0, depth = strays ? 0 : leaf_depth(m_, path); i < depth; ++i) {
      const uint32_t index = key(path.steps[i]);
      trie_[node].has_constant_child |= index != kNone;
      node = trie_.child(node, index);
    }
    trie_[node].is_pinned = true;
    is_empty_ = false;
  }

  bool overlap(Value pointer) { return !is_empty_ && overlap(trie_.kRoot, keys_of(pointer)); }

  /// Whether taking an access apart would lead to something that is not pinned.
  bool leave_some_of(Value pointer) {
    Keys keys = keys_of(pointer);
    return has_wildcard(m_, pointer) ? !overlap(pointer) : is_empty_ || leave_some_of(keys, pointee_of(m_, pointer));
  }

 private:
  struct Part {
    bool is_pinned = false, has_constant_child = false;
  };
  using Keys = SmallVector<uint32_t>;

  uint32_t key(Value step) const { return static_cast<uint32_t>(step_index(m_, step).value_or(kNone)); }

  Keys keys_of(Value pointer) const {
    const DerefPath path(m_, pointer);
    Keys keys;
    for (uint32_t i = 0, depth = leaf_depth(m_, path); i < depth; ++i) keys.push_back(key(path.steps[i]));
    return keys;
  }

  bool leave_some_of(Keys& keys, Type type) {
    bool found = !overlap(trie_.kRoot, keys);
    for (uint32_t i = 0; !found && is_struct(m_, type) && i < element_count(m_, type); ++i) {
      keys.push_back(i);
      found = leave_some_of(keys, element_type(m_, type, i));
      keys.pop_back();
    }
    return found;
  }

  bool overlap(uint32_t node, Words keys) {
    if (node == 0) return false;
    if (trie_[node].is_pinned || keys.empty()) return true;
    if (overlap(trie_.find(node, kNone), keys.subspan(1))) return true;
    return keys[0] == kNone ? trie_[node].has_constant_child : overlap(trie_.find(node, keys[0]), keys.subspan(1));
  }

  const Module& m_;
  PathTrie<Part> trie_;
  bool is_empty_ = true;
};

// Without a phi or an undef, the variable can only be its one store's value.
bool has_one_dominating_store(Module& m, Func fn, const VariableAccesses& accesses) {
  Value store;
  for (const VariableAccess access : accesses) {
    if (m.op(access.inst) == OpCopy || m.op(access.pointer(m)) != OpVariable || (access.writes(m) && store))
      return false;
    if (access.writes(m)) store = access.inst;
  }
  if (!store) return accesses.empty();
  // The loads in the store's own block must come after it, and not so far after that finding them takes long.
  auto unseen =
      std::ranges::count(accesses, m.block_of(store), [&](VariableAccess access) { return m.block_of(access.inst); }) -
      1;
  Value inst = store;
  for (int budget = 512; unseen > 0;
       unseen -= m.op(inst) == OpLoad && m.operand(inst, 0) == m.operand(store, 0) ? 1 : 0) {
    inst = m.next(inst);
    if (m.op(inst) == OpLabel || --budget == 0) return false;
  }
  const Cfg& cfg = cfg_of(m, fn);
  return std::ranges::all_of(
      accesses, [&](VariableAccess access) { return cfg.dominates(m.block_of(store), m.block_of(access.inst)); });
}

bool gather_aggregate(const Module& m, Value variable, VariableAccesses& accesses) {
  accesses.clear();
  return !type_has(m, pointee_of(m, variable), kHasUnknownLength | kHasOpaque | kStorageOnly) &&
         gather_accesses(m, variable, accesses);
}

}  // namespace

PromotableLeaves::PromotableLeaves(Module& m, Func fn) : m_(m), leaf_of_(m) {
  expand_aggregates(fn);
  VariableAccesses accesses;
  for (const Value variable : m.body(fn).locals) {
    if (!is_local(m, variable)) continue;
    accesses.clear();
    if (!is_aggregate(m, pointee_of(m, variable))) {
      if (gather_accesses(m, variable, accesses)) survey_leaf_variable(fn, variable, accesses);
    } else if (gather_aggregate(m, variable, accesses)) {
      survey_aggregate(variable, accesses);
    }
  }
}

void PromotableLeaves::expand_aggregates(Func fn) {
  // All are decided first: expanding a copy adds to the budget of its other side, and that must not run on.
  SmallVector<Value, 16> chosen;
  uint64_t allowance = 16384;  // for all arrays together
  VariableAccesses accesses;
  for (const Value variable : m_.body(fn).locals) {
    if (!is_local(m_, variable) || !is_aggregate(m_, pointee_of(m_, variable)) ||
        !gather_aggregate(m_, variable, accesses))
      continue;
    uint64_t cost = 0;
    bool has_direct = false;
    bool has_dynamic = false;
    for (const VariableAccess access : accesses) {
      const Value pointer = access.pointer(m_);
      const bool dynamic = is_dynamic(m_, pointer);
      if (!dynamic && spans_leaves(m_, pointer)) cost += std::max<uint64_t>(leaves_accessed(m_, pointer), 1);
      has_direct |= !dynamic && !spans_leaves(m_, pointer);
      has_dynamic |= dynamic;
    }
    // Along a chain of copies, each expansion would pay for the next one, pass after pass.
    constexpr uint64_t kLargestArrayExpansion = 512;
    if (cost > kLargestArrayExpansion && type_has(m_, pointee_of(m_, variable), kHasArray)) continue;
    // What stays in memory may be joined up again later, and must then be left that way.
    if (has_dynamic && (!has_direct || m_.has_flag(variable, kPartlyPromoted))) continue;
    if (cost == 0 || cost > expansion_budget(accesses)) continue;
    // A long chain of array copies is better left to forward-loads, which collapses it into copies that nothing reads.
    allowance += accesses.size();
    if (type_has(m_, pointee_of(m_, variable), kHasArray)) {
      if (cost > allowance) {
        erase_if_unread(accesses);
        continue;
      }
      allowance -= cost;
    }
    m_.set_flag(variable, kPartlyPromoted, has_dynamic);
    chosen.push_back(variable);
  }
  for (const Value variable : chosen) {
    gather_aggregate(m_, variable, accesses);
    preparations_ += drop_out_of_bounds(m_, accesses);
    PinnedParts pinned(m_);
    for (const VariableAccess access : accesses) {
      if (is_dynamic(m_, access.pointer(m_))) pinned.add(access.pointer(m_));
    }
    expand_accesses(m_, accesses, [&](Value inst, Instructions& parts) {
      const bool is_source = m_.op(inst) == OpCopy && root_of(m_, m_.operand(inst, 0)) != variable;
      const Value pointer = m_.operand(inst, is_source ? 1 : 0);
      if (!spans_leaves(m_, pointer) || is_dynamic(m_, pointer)) return;
      if (!pinned.leave_some_of(pointer)) return;
      const bool spans_columns =
          m_.op(pointer) == OpDerefWildcard && is_matrix(m_, pointee_of(m_, m_.operand(pointer, 0)));
      if (spans_columns && !has_wildcard(m_, m_.operand(pointer, 0)) &&
          can_trim_wildcards(m_, m_.operand(inst, 0), m_.operand(inst, 1))) {
        trim_wildcards(m_, inst);  // a matrix is a leaf here
      } else {
        expand_access(m_, inst, parts);
      }
      ++preparations_;
    });
  }
}

void PromotableLeaves::erase_if_unread(const VariableAccesses& accesses) {
  if (!std::ranges::all_of(accesses, [&](VariableAccess access) { return access.writes(m_); })) return;
  for (const VariableAccess access : accesses) erase_access(m_, access.inst);
  preparations_ += accesses.size();
}

// Returns whether the accesses were gathered anew.
bool PromotableLeaves::lower_copies_among(VariableAccesses& accesses, Value variable,
                                          const std::function<bool(VariableAccess)>& wanted) {
  const Changes before = preparations_;
  for (const VariableAccess access : accesses) {
    if (m_.op(access.inst) != OpCopy || !wanted(access)) continue;
    lower_copy(m_, access.inst);
    ++preparations_;
  }
  if (preparations_ == before) return false;
  accesses.clear();
  return gather_accesses(m_, variable, accesses);
}

void PromotableLeaves::claim(Value variable, VariableAccess access, uint32_t leaf) {
  leaves_[leaf].variable = variable;
  leaves_[leaf].store_count += access.writes(m_) ? 1 : 0;
  leaf_of_.set(access.inst, leaf + 1);
}

void PromotableLeaves::survey_leaf_variable(Func fn, Value variable, VariableAccesses& accesses) {
  const Type type = pointee_of(m_, variable);
  if (!is_plain_data(m_, type) && !has_one_dominating_store(m_, fn, accesses)) return;
  const auto is_whole = [&](VariableAccess access) {
    return m_.op(access.inst) != OpCopy && access.pointer(m_) == variable;
  };
  if (!std::ranges::all_of(accesses, is_whole)) {
    if (std::ranges::any_of(accesses, [&](VariableAccess access) { return is_dynamic(m_, access.pointer(m_)); }))
      return;
    preparations_ += drop_out_of_bounds(m_, accesses);
    lower_copies_among(accesses, variable, [](VariableAccess /*access*/) { return true; });
  }
  leaves_.push_back({variable, type});
  for (const VariableAccess access : accesses) claim(variable, access, count() - 1);
  emptied_.push_back(variable);
}

void PromotableLeaves::survey_aggregate(Value variable, VariableAccesses& accesses) {
  preparations_ += drop_out_of_bounds(m_, accesses);
  const auto stays = [&](Value pointer) { return spans_leaves(m_, pointer) || is_dynamic(m_, pointer); };
  PinnedParts pinned(m_);
  for (const VariableAccess access : accesses) {
    if (stays(access.pointer(m_))) pinned.add(access.pointer(m_));
  }
  const auto is_promotable = [&](VariableAccess access) {
    return !stays(access.pointer(m_)) && !pinned.overlap(access.pointer(m_));
  };
  lower_copies_among(accesses, variable, is_promotable);

  PathTrie<uint32_t> found;  // one more than the leaf's index
  bool is_emptied = true;
  for (const VariableAccess access : accesses) {
    if (!is_promotable(access)) {
      is_emptied = false;
      continue;
    }
    const DerefPath path(m_, access.pointer(m_));
    const std::span steps(path.steps.data(), leaf_depth(m_, path));
    const auto index = [&](Value step) { return static_cast<uint32_t>(step_index(m_, step).value_or(0)); };
    uint32_t node = found.kRoot;
    for (const Value step : steps) node = found.child(node, index(step));
    if (found[node] == 0) {
      leaves_.push_back({variable, pointee_of(m_, steps.back()), 0, static_cast<uint32_t>(indices_.size()),
                         static_cast<uint32_t>(steps.size())});
      for (const Value step : steps) indices_.push_back(index(step));
      found[node] = count();
    }
    claim(variable, access, found[node] - 1);
  }
  if (is_emptied) emptied_.push_back(variable);
  preparations_ += accesses.empty() ? 1 : 0;
}

}  // namespace hone
