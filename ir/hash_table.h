#pragma once
#include <cstddef>
#include <cstdint>
#include <vector>

namespace hone {

inline uint32_t hash_mix(uint32_t hash, uint32_t word) {
  const uint64_t product = (hash ^ word) * 0x9E3779B97F4A7C15ULL;
  return static_cast<uint32_t>(product >> 32U) + static_cast<uint32_t>(product);
}

/// An open-addressed set of non-zero indices. The keys live wherever the indices point.
class HashTable {
 public:
  explicit HashTable(size_t expected = 0) {
    size_t size = 32;
    while (size < expected * 2) size *= 2;
    entries_.resize(size);
  }

  /// The entry for which `matches(index)` holds, or a new one holding 0 for the caller to fill.
  /// The reference lasts until the next call.
  template <class Matches>
  uint32_t& find(uint32_t hash, Matches&& matches) {
    if (used_ * 2 >= entries_.size()) grow();
    const size_t mask = entries_.size() - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
      Entry& entry = entries_[at];
      if (entry.index == 0) {
        ++used_;
        entry.hash = hash;
        return entry.index;
      }
      if (entry.hash == hash && matches(entry.index)) return entry.index;
    }
  }

 private:
  struct Entry {
    uint32_t hash = 0;
    uint32_t index = 0;
  };

  [[gnu::noinline]] void grow() {
    std::vector<Entry> old(entries_.size() * 4);
    old.swap(entries_);
    const size_t mask = entries_.size() - 1;
    for (const Entry& entry : old) {
      if (entry.index == 0) continue;
      size_t at = entry.hash & mask;
      while (entries_[at].index != 0) at = (at + 1) & mask;
      entries_[at] = entry;
    }
  }

  std::vector<Entry> entries_;
  size_t used_ = 0;
};

}  // namespace hone
