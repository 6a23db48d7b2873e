#pragma once
#include <vector>

#include "ir/hash_table.h"

namespace hone {

/// A tree over the parts of a variable that are actually mentioned, so that a huge type costs nothing.
template <class Data>
class PathTrie {
 public:
  static constexpr uint32_t kRoot = 1;

  /// The child of `parent` under `key`, made if need be.
  uint32_t child(uint32_t parent, uint32_t key) {
    uint32_t& index = lookup(parent, key);
    if (index == 0) {
      index = static_cast<uint32_t>(nodes_.size());
      nodes_.push_back({parent, key, {}});
    }
    return index;
  }
  /// 0 if there is no such child.
  uint32_t find(uint32_t parent, uint32_t key) { return lookup(parent, key); }
  Data& operator[](uint32_t node) { return nodes_[node].data; }

 private:
  struct Node {
    uint32_t parent = 0, key = 0;
    Data data{};
  };
  uint32_t& lookup(uint32_t parent, uint32_t key) {
    return table_.find(hash_mix(parent << 16U, key),
                       [&](uint32_t i) { return nodes_[i].parent == parent && nodes_[i].key == key; });
  }

  std::vector<Node> nodes_{2};
  HashTable table_;
};

}  // namespace hone
