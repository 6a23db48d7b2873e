#pragma once
#include "ir/value_map.h"

namespace hone {

/// Copies blocks and instructions, pointing the copies at one another.
class Cloner {
 public:
  explicit Cloner(Module& m) : m_(m), copies_(m) {}

  /// Copies use `copy` where the originals use `original`.
  void map(Value original, Value copy) { copies_.set(original, copy); }
  /// The copy of `v`, or `v` if it has none.
  Value operator[](Value v) const { return copies_[v] ? copies_[v] : v; }
  /// Copies whole blocks into `fn`.
  void clone_blocks(std::span<const Block> blocks, Func fn);
  /// Copies one instruction, whose operands have been copied already, to before `anchor`.
  Value clone_instruction(Value inst, Value anchor);

 private:
  void define_copy(Value inst, Value copy, Value anchor);
  Operands mapped_operands(Value v) const;

  Module& m_;
  ValueMap<Value> copies_;
};

}  // namespace hone
