// Keeping source-level debug information true as variables are split and promoted and calls inlined.
#pragma once
#include "ir/value_map.h"

namespace hone {

struct SourceLine {
  Value file;  // an OpString; null if the line is not known
  uint32_t number = 0;
};
SourceLine source_line(const Module& m, Value inst);

/// Keeps a Private variable in a debugger's sight when it becomes a local of an entry point.
class GlobalDescriptions {
 public:
  explicit GlobalDescriptions(Module& m);
  void declare_as_local(Value global, Func fn, Value local);

 private:
  Module& m_;
  ValueMap<Value> description_of_;
};

/// The DebugDeclare records of one function, by the variable that they describe.
class DebugDeclares {
 public:
  DebugDeclares(Module& m, Func fn);

  bool describes(Value variable) const { return !links_.empty() && first_[variable] != 0; }
  /// Declares that `piece` holds the part of `variable` at `path`.
  void declare_piece(Value variable, Value piece, Words path);
  /// Records, before `anchor`, that the part of `variable` at `path` now has `value`.
  void record_value(Value variable, Words path, Value value, Value anchor);

 private:
  struct Link {
    Value record;
    uint32_t next;
  };
  void add(Value record, Value variable);
  Value derive(Value record, Op op, Value target, Words path, Value anchor);

  Module& m_;
  ValueMap<uint32_t> first_;  // one more than the index
  std::vector<Link> links_;
};

/// Rewrites the locations of a callee's instructions for one call.
class InlinedLocations {
 public:
  InlinedLocations(Module& m, Value call) : m_(m), call_(m.source(m.location(call))), chains_(m) {}
  Location operator()(Location location);

 private:
  Value extend_chain(Value inlined_at);
  Value call_site();

  Module& m_;
  SourceLocation call_;
  ValueMap<Value> chains_;  // for scopes too
  Value call_site_;
};

}  // namespace hone
