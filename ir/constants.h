// Making and reading constants. Specialization constants are not constants here: they are opaque global values.
#pragma once
#include <optional>

#include "ir/types.h"

namespace hone {

inline bool is_constant(const Module& m, Value v) {
  const Op op = m.op(v);
  return (op >= OpConstantTrue && op <= OpConstantComposite) || op == OpConstantNull;
}
inline bool is_undef(const Module& m, Value v) { return m.op(v) == OpUndef; }

inline uint64_t width_mask(uint32_t width) { return width >= 64 ? ~0ULL : (1ULL << width) - 1; }
inline int64_t sign_extend(uint64_t bits, uint32_t width) {
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

/// The bits of a scalar constant, zero-extended.
inline std::optional<uint64_t> constant_bits(const Module& m, Value v) {
  switch (m.op(v)) {
    case OpConstantTrue: return 1;
    case OpConstantFalse: return 0;
    case OpConstant:
      if (m.operand_count(v) == 1) return m.literal(v, 0) & width_mask(m.literal(m.type(v), 0));
      if (m.operand_count(v) == 2) return m.literal(v, 0) | uint64_t{m.literal(v, 1)} << 32U;
      return std::nullopt;
    default: return std::nullopt;
  }
}
/// An integer constant read as an index, which is signed whatever its type says.
inline std::optional<int64_t> constant_index(const Module& m, Value v) {
  const auto bits = constant_bits(m, v);
  return bits ? std::optional(sign_extend(*bits, bit_width(m, m.type(v)))) : std::nullopt;
}
/// The bits of a scalar constant, or of every component of a vector constant whose components are equal.
std::optional<uint64_t> splat_bits(const Module& m, Value v);
/// Part `i` of a composite that is constant or undefined; null for any other value.
Value constant_element(Module& m, Value v, uint32_t i);

/// A scalar, or a vector with `bits` in each component. Bits past the type's width are dropped.
Value make_constant(Module& m, Type type, uint64_t bits);
Value make_index(Module& m, uint32_t index);
inline Value make_undef(Module& m, Type type) { return m.intern(OpUndef, type, {}); }
inline Value make_bool(Module& m, bool value) { return make_constant(m, bool_type(m), value ? 1 : 0); }
/// The composite of `parts`, if each is constant or undefined; otherwise null. Undefined parts become zero.
Value make_composite(Module& m, Type type, OperandSpan parts);

}  // namespace hone
