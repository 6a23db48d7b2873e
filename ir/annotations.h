// Decorations and names. Both are kept as SPIR-V encodes them, less the target, so unknown ones pass through.
#pragma once
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/handles.h"
#include "ir/hash_table.h"
#include "ir/op.h"
#include "ir/small_vector.h"

namespace hone {

using Words = std::span<const uint32_t>;
using WordBuffer = SmallVector<uint32_t, 32>;

std::string decode_string(Words words);
void encode_string(std::string_view text, WordBuffer& out);

/// One OpDecorate, OpName or relative: a header word, then the operands that follow the target. A decoration that
/// came through a group reads like any other, but has the group's opcode so that it is written that way again.
struct Annotation {
  Words words;

  Op op() const { return words[0] & 0xFFFFU; }
  bool on_member() const {
    return op() == OpMemberDecorate || op() == OpGroupMemberDecorate || op() == OpMemberName ||
           op() == OpMemberDecorateString || op() == kOpMemberDecorateId;
  }
  /// Whether the arguments are handles.
  bool takes_ids() const { return op() == OpDecorateId || op() == kOpMemberDecorateId; }
  uint32_t member() const { return on_member() ? words[1] : kNone; }
  /// The decoration and its arguments, or the text of a name.
  Words body() const { return words.subspan(on_member() ? 2 : 1); }
  uint32_t decoration() const { return body()[0]; }
  Words arguments() const { return body().subspan(1); }
};

void append_annotation(WordBuffer& out, Op op, Words operands);
void append_decoration(WordBuffer& out, uint32_t decoration, Words arguments = {});

/// A run of annotations.
struct AnnotationRange {
  struct Iterator {
    const uint32_t* at;
    Annotation operator*() const { return {{at, *at >> 16U}}; }
    void operator++() { at += *at >> 16U; }
    bool operator==(const Iterator&) const = default;
  };
  Words words;
  Iterator begin() const { return {words.data()}; }
  Iterator end() const { return {words.data() + words.size()}; }
};

/// What passes ask of a decoration set most often, worked out once.
enum Trait : uint32_t {
  kRelaxed = 1U << 0U,
  kNonUniform = 1U << 1U,
  kNoContraction = 1U << 2U,
  kVolatile = 1U << 3U,  // Volatile or Coherent, on the object or a member: others watch or change it
  kRestrict = 1U << 4U,
  kNonWritable = 1U << 5U,
  kBlock = 1U << 6U,
  kBufferBlock = 1U << 7U,
  kBuiltIn = 1U << 8U,
  kInvariant = 1U << 9U,  // on the object or a member
  kWrapFlags = 1U << 10U,
  kAliasHint = 1U << 11U,  // Aliased, AliasedPointer, RestrictPointer
  kOtherTrait = 1U << 12U,
  kRoundingMode = 1U << 13U,  // comes with kOtherTrait
};

/// Interns decoration sets, so that equal sets are equal handles, and stores names. Adding invalidates ranges.
class Annotations {
 public:
  DecorationSet intern(Words encoded);
  AnnotationRange of(DecorationSet set) const { return range(sets_[static_cast<uint32_t>(set)]); }
  uint32_t traits(DecorationSet set) const { return sets_[static_cast<uint32_t>(set)].traits; }
  /// The first argument of a decoration, or 0 if it has none.
  std::optional<uint32_t> find(DecorationSet set, uint32_t decoration, uint32_t member = kNone) const;
  DecorationSet with(DecorationSet set, uint32_t decoration);
  /// The decorations of `set` that have one of `traits`.
  DecorationSet only(DecorationSet set, uint32_t traits);

  Names add_names(Words encoded);
  Names add_name(std::string_view text);
  AnnotationRange of(Names names) const { return range(names_[static_cast<uint32_t>(names)]); }
  /// The name of the object or of one member; empty if there is none.
  std::string text(Names names, uint32_t member = kNone) const;

 private:
  struct Entry {
    uint32_t first = 0;
    uint32_t count = 0;
    uint32_t traits = 0;
    uint32_t places = 0;  // in `places_`; 0 if it is short enough to be searched whole
  };
  struct Place {
    uint32_t member, at;
  };
  AnnotationRange range(const Entry& entry) const { return {{words_.data() + entry.first, entry.count}}; }
  Entry store(Words encoded);
  template <class Test>
  std::optional<Annotation> first_of(const Entry& entry, uint32_t member, Test&& test) const;

  std::vector<uint32_t> words_;
  std::vector<Entry> sets_{1};
  std::vector<Entry> names_{1};
  std::vector<std::vector<Place>> places_{1};  // for a wide struct, where its annotations are, sorted by member
  HashTable table_;
};

}  // namespace hone
