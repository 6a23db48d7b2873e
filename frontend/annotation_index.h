#pragma once
#include <functional>
#include <unordered_set>

#include "frontend/decoder.h"
#include "ir/module.h"

namespace hone {

/// The names and decorations of a binary by target. They come before what they describe, and wait here until
/// that is defined.
class AnnotationIndex {
 public:
  AnnotationIndex(uint32_t bound, Module& m) : m_(m), newest_(bound) {}

  /// Files the instruction if it is a name or decoration, and says whether it was.
  bool add(Words instruction);
  bool mentions(uint32_t id) const { return newest_[id] != 0; }
  /// `lift_id` gives the value for an id that a decoration takes.
  DecorationSet decorations(uint32_t id, const std::function<Value(uint32_t)>& lift_id);
  Names names(uint32_t id);

 private:
  struct Entry {
    Op op = OpNop;
    Words operands;           // after the target
    uint32_t member = kNone;  // set when a group's decoration is applied to a member
    uint32_t older = 0;
  };
  void file(uint32_t target, Entry entry);
  void apply_group(uint32_t group, uint32_t target, uint32_t member);
  SmallVector<uint32_t, 32> entries_of(uint32_t id, bool names) const;

  Module& m_;
  std::vector<uint32_t> newest_;
  std::vector<Entry> entries_{1};
  std::unordered_set<uint32_t> groups_;
};

}  // namespace hone
