// Memory accesses and the derefs that lead to them: paths, aliasing and escape.
#pragma once
#include "ir/constants.h"

namespace hone {

/// The memory operands of a load, a store or one side of a copy.
struct Access {
  uint32_t mask = 0;
  uint32_t alignment = 0;

  /// Whether the access may be removed, repeated or moved.
  bool is_plain() const { return (mask & ~(MemoryAccessAlignedMask | MemoryAccessNontemporalMask)) == 0; }
  /// Whether `mask` and `alignment` say everything: there are no scopes or other further operands.
  bool is_complete() const { return Access{mask & ~MemoryAccessVolatileMask}.is_plain(); }
};

inline bool is_access(Op op) { return op == OpLoad || op == OpStore || op == OpCopy; }
/// For the pointer that is operand `side` of the instruction.
inline Access access_of(const Module& m, Value inst, uint32_t side = 0) {
  if (m.op(inst) == OpCopy) return {m.literal(inst, 2 + 2 * side), m.literal(inst, 3 + 2 * side)};
  const uint32_t at = m.op(inst) == OpLoad ? 1 : 2;
  if (m.operand_count(inst) <= at) return {};
  const uint32_t mask = m.literal(inst, at);
  return {mask, (mask & MemoryAccessAlignedMask) != 0 ? m.literal(inst, at + 1) : 0};
}
/// Whether that side may be removed, repeated or moved. A conversion with a rounding mode must feed its store directly.
inline bool is_plain_access(const Module& m, Value inst, uint32_t side = 0) {
  return access_of(m, inst, side).is_plain() &&
         !(m.op(inst) == OpStore && m.has_trait(m.operand(inst, 1), kRoundingMode));
}
/// `access` to an object, carried over to the part of it that the child deref `step` names.
Access access_for_child(const Module& m, Access access, Value step);

/// The reverse: what an access through `step` shows about its parent. Nothing if that is too little to access the
/// parent.
std::optional<Access> access_for_parent(const Module& m, Access access, Value step);

/// Where a chain of child derefs starts: a variable, or a pointer that may lead anywhere in its storage class
/// (a parameter, load, phi, select, cast or `ptr_as_array`).
inline Value root_of(const Module& m, Value pointer) {
  while (is_child_deref(m.op(pointer))) pointer = m.operand(pointer, 0);
  return pointer;
}
inline bool is_local(const Module& m, Value v) {
  return m.op(v) == OpVariable && m.literal(v, 0) == StorageClassFunction;
}
inline bool is_private(const Module& m, Value v) {
  return m.op(v) == OpVariable && m.literal(v, 0) == StorageClassPrivate;
}
/// Whether only this invocation sees what `pointer` points to.
inline bool is_own_memory(const Module& m, Value pointer) {
  return storage_of(m, pointer) == StorageClassFunction || storage_of(m, pointer) == StorageClassPrivate;
}
inline Value initializer_of(const Module& m, Value variable) {
  return m.operand_count(variable) > 1 ? m.operand(variable, 1) : Value{};
}

struct DerefPath {
  DerefPath(const Module& m, Value pointer);
  Value root;
  SmallVector<Value> steps;  // child derefs, from the root on
};

/// The member or element that a child deref names, if it is a constant. It may be out of bounds.
inline std::optional<int64_t> step_index(const Module& m, Value step) {
  if (m.op(step) == OpDerefStruct) return m.literal(step, 1);
  return m.op(step) == OpDerefArray ? constant_index(m, m.operand(step, 1)) : std::nullopt;
}
/// Whether every step is a constant within the bounds of its parent.
bool is_direct(const Module& m, Value pointer);
/// Whether some step is a constant that lies outside its parent.
bool is_out_of_bounds(const Module& m, Value pointer);
bool has_wildcard(const Module& m, Value pointer);

enum class Alias {
  No,
  May,
  Covers,  // the first path certainly takes in all of the second
};
Alias alias(const Module& m, const DerefPath& a, const DerefPath& b);

/// A load, store or copy, and which of its operands leads to the variable.
struct VariableAccess {
  Value inst;
  uint32_t side;
  Value pointer(const Module& m) const { return m.operand(inst, side); }
  bool writes(const Module& m) const { return m.op(inst) != OpLoad && side == 0; }
};
using VariableAccesses = SmallVector<VariableAccess, 16>;

/// Appends every access through `root`. False if it has a complex use: anything but child derefs that end in plain
/// loads, stores and copies, such as a cast, a call argument, a phi or a volatile access.
bool gather_accesses(const Module& m, Value root, VariableAccesses& accesses);
bool has_complex_use(const Module& m, Value root);
/// Erases the chain of derefs that ends at `pointer`, as far as nothing uses it.
void erase_unused_derefs(Module& m, Value pointer);
/// Erases a load, store or copy, and the derefs that only it used.
void erase_access(Module& m, Value inst);
/// Points operand `side` of an access at `pointer`, and erases the derefs that only it used.
void redirect_access(Module& m, VariableAccess access, Value pointer);
/// Makes one use of a variable that has no complex use refer to `variable`, which may be of another storage class.
void reroot(Module& m, Use use, Value variable);
/// Erases a variable that has no accesses left, with its derefs.
void erase_variable(Module& m, Value variable);

}  // namespace hone
