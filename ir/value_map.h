#pragma once
#include <bit>

#include "ir/module.h"

namespace hone {

/// A side table from nodes to a 32-bit `T`, zero where unset. Making one costs nothing in the size of the module:
/// it borrows an old table and tells its own entries from stale ones by a stamp.
template <class T>
class ValueMap {
 public:
  explicit ValueMap(const Module& m) : m_(m), epoch_(++m.scratch_.epoch) {
    if (m.scratch_.tables.empty()) return;
    table_ = std::move(m.scratch_.tables.back());
    m.scratch_.tables.pop_back();
  }
  ValueMap(const ValueMap&) = delete;
  ValueMap& operator=(const ValueMap&) = delete;
  ~ValueMap() { m_.scratch_.tables.push_back(std::move(table_)); }

  T operator[](Value v) const {
    return std::bit_cast<T>(v.index < table_.size() && table_[v.index].epoch == epoch_ ? table_[v.index].word : 0);
  }
  void set(Value v, T value) {
    if (v.index >= table_.size()) grow();
    table_[v.index] = {epoch_, std::bit_cast<uint32_t>(value)};
  }
  void clear() { epoch_ = ++m_.scratch_.epoch; }

 private:
  [[gnu::noinline]] void grow() { table_.resize(m_.node_count() + m_.node_count() / 4); }

  const Module& m_;
  uint32_t epoch_;
  std::vector<Module::Stamped> table_;
};

class ValueSet {
 public:
  explicit ValueSet(const Module& m) : map_(m) {}
  bool contains(Value v) const { return map_[v] != 0; }
  /// Whether `v` is new to the set.
  bool insert(Value v) {
    if (contains(v)) return false;
    map_.set(v, 1);
    return true;
  }
  void erase(Value v) { map_.set(v, 0); }
  void clear() { map_.clear(); }

 private:
  ValueMap<uint32_t> map_;
};

}  // namespace hone
