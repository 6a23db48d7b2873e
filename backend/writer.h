#pragma once
#include <map>
#include <vector>

#include "ir/module.h"

namespace hone {

using Section = std::vector<uint32_t>;

/// Encodes instructions and hands out dense ids. Types and constants are declared when first mentioned, and names
/// and decorations written with what they describe, so that only live ones appear.
class Writer {
 public:
  explicit Writer(Module& m);

  uint32_t id(Value v) { return v.index < ids_.size() && ids_[v.index] != 0 ? ids_[v.index] : first_mention(v); }
  bool has_id(Value v) const { return v.index < ids_.size() && ids_[v.index] != 0; }
  uint32_t fresh_id() { return bound_++; }
  uint32_t bound() const { return bound_; }

  /// Appends `v` with its own opcode and operands, and its annotations.
  void write(Section& out, Value v);
  /// The same with a fresh result id, for a detached instruction that may be written many times.
  void write_anew(Section& out, Value v);
  void annotate(Value v, DecorationSet set);
  static void append(Section& out, Op op, Words operands);
  static void append(Section& out, Op op, std::initializer_list<uint32_t> operands) {
    append(out, op, Words(operands));
  }

  /// Notes that word `at` of `code` is to name an integer constant of any type.
  void defer_index(size_t at, uint32_t index) { deferred_indices_.push_back({at, index}); }
  /// Fills those words in, with constants that are declared anyway where there are such.
  void resolve_indices();

  Section names, decorations, globals, code;

 private:
  struct DeferredIndex {
    size_t at;
    uint32_t index;
  };

  [[gnu::noinline]] uint32_t first_mention(Value v);
  uint32_t assign(Value v);
  void encode_operands(Value v, WordBuffer& words);
  uint32_t group_for(Words decoration);
  void write_annotations(Section& out, uint32_t target, AnnotationRange annotations);

  Module& m_;
  std::vector<uint32_t> ids_;
  uint32_t bound_ = 1;
  uint32_t open_types_ = 0;
  std::vector<Value> forward_pointers_;  // announced, and not yet defined
  std::vector<DeferredIndex> deferred_indices_;
  std::map<std::vector<uint32_t>, uint32_t> groups_;  // by their one decoration
};

}  // namespace hone
