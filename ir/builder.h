#pragma once
#include "ir/constants.h"
#include "ir/deref.h"

namespace hone {

Operands load_operands(Value pointer, Access access);
Operands store_operands(Value pointer, Value value, Access access);
Operands copy_operands(Value target, Value source, Access target_access, Access source_access);

/// Makes instructions at a cursor. The named makers fold what they can and may return an existing value.
class Builder {
 public:
  /// New instructions go before `anchor` and take its source location. A block as anchor means its end.
  Builder(Module& m, Value anchor) : m_(m), anchor_(anchor), location_(m.location(anchor)) {}

  void set_location(Location location) { location_ = location; }

  Value emit(Op op, Type type, OperandSpan operands) { return insert(m_.create(op, type, operands)); }
  Value emit(Op op, Type type, OperandList operands) { return emit(op, type, OperandSpan(operands)); }
  Value branch(Block target) { return emit(OpBranch, {}, {target}); }

  Value extract(Value composite, uint32_t i);
  /// `parts` are exactly the type's elements.
  Value construct(Type type, OperandSpan parts);
  /// `value` as a type that differs from its own in layout at most.
  Value copy_logical(Value value, Type type);
  /// Whether the module's version has a select for the type.
  static bool can_select(const Module& m, Type type);
  /// `condition` is a scalar.
  Value select(Value condition, Value if_true, Value if_false);

  /// Member, element, column or component `i`.
  Value deref_child(Value parent, uint32_t i);
  Value deref_array(Value parent, Value index);
  Value deref_wildcard(Value parent);
  /// The step that the child deref `step` takes, taken from `parent`.
  Value deref_like(Value parent, Value step);
  Value load(Value pointer, Access access = {}) {
    return emit(OpLoad, pointee_of(m_, pointer), load_operands(pointer, access));
  }
  Value store(Value pointer, Value value, Access access = {}) {
    return emit(OpStore, {}, store_operands(pointer, value, access));
  }
  Value copy(Value target, Value source, Access target_access, Access source_access) {
    return emit(OpCopy, {}, copy_operands(target, source, target_access, source_access));
  }

 private:
  Value insert(Value inst) {
    m_.place(inst, anchor_);
    m_.set_location(inst, location_);
    return inst;
  }
  Value deref(Op op, Type pointee, OperandList operands);

  Module& m_;
  Value anchor_;
  Location location_;
};

/// A Function variable of `fn`.
Value add_local(Module& m, Func fn, Type type, DecorationSet decorations = DecorationSet::None);
/// A variable of any other storage class.
Value add_global(Module& m, uint32_t storage, Type type, Value initializer = {},
                 DecorationSet decorations = DecorationSet::None);
/// The first instruction of `block` that is not a phi.
inline Value first_non_phi(const Module& m, Block block) {
  Value inst = m.next(block);
  while (m.op(inst) == OpPhi) inst = m.next(inst);
  return inst;
}

}  // namespace hone
