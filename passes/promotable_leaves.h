#pragma once
#include "passes/variable_splitter.h"

namespace hone {

/// Finds the leaves of a function's variables that can become SSA values, after expanding the aggregate accesses
/// and copies that stand in the way. Each is then reached only by loads and stores of itself or of a part of it.
class PromotableLeaves {
 public:
  struct Leaf {
    Value variable;
    Type type;
    uint32_t store_count = 0;
    uint32_t first_index = 0, index_count = 0;
  };

  PromotableLeaves(Module& m, Func fn);

  uint32_t count() const { return static_cast<uint32_t>(leaves_.size()); }
  const Leaf& operator[](uint32_t leaf) const { return leaves_[leaf]; }
  /// Where the leaf lies in its variable.
  Words path(uint32_t leaf) const {
    return Words(indices_).subspan(leaves_[leaf].first_index, leaves_[leaf].index_count);
  }
  /// The leaf that a load or store reaches, or kNone.
  uint32_t leaf_of(Value access) const { return leaf_of_[access] - 1; }
  /// The variables that have no other accesses.
  std::span<const Value> emptied_variables() const { return emptied_; }
  /// How many accesses were expanded or removed.
  Changes preparations() const { return preparations_; }

 private:
  void expand_aggregates(Func fn);
  void erase_if_unread(const VariableAccesses& accesses);
  void survey_leaf_variable(Func fn, Value variable, VariableAccesses& accesses);
  void survey_aggregate(Value variable, VariableAccesses& accesses);
  void claim(Value variable, VariableAccess access, uint32_t leaf);
  bool lower_copies_among(VariableAccesses& accesses, Value variable,
                          const std::function<bool(VariableAccess)>& wanted);

  Module& m_;
  std::vector<Leaf> leaves_;
  std::vector<uint32_t> indices_;
  std::vector<Value> emptied_;
  ValueMap<uint32_t> leaf_of_;  // one more than the index
  Changes preparations_ = 0;
};

}  // namespace hone
