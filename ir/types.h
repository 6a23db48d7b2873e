// Making and inspecting types. All but structs are interned, decorations included, so equal types are equal handles.
#pragma once
#include "ir/module.h"

namespace hone {

/// Each holds for a type if it holds for any part of it.
enum TypeFlag : uint32_t {
  kHasArray = 1U << 0U,
  kHasUnknownLength = 1U << 1U,  // a runtime array, or a length that is a specialization constant
  kHasOpaque = 1U << 2U,         // an image, sampler, logical pointer or the like: never a phi, select or undef
  kStorageOnly = 1U << 3U,       // 8 or 16 bits without the capability: only loaded, stored and converted
  kHasVolatile = 1U << 4U,       // a Volatile or Coherent member
  kHasPointer = 1U << 5U,
  kHasOddFloat = 1U << 6U,  // not IEEE 754
  kHasHandle = 1U << 7U,    // an image, sampler, acceleration structure or logical pointer
};
/// Whether `v` declares a type.
inline bool is_type(const Module& m, Value v) { return !m.type(v) && is_type_op(m.op(v)); }
TypeFacts derive_type_facts(const Module& m, Type type);

inline bool type_has(const Module& m, Type type, uint32_t flags) { return (m.facts(type).flags & flags) != 0; }
/// Whether values of the type may be taken apart, built, chosen between and left undefined.
inline bool is_plain_data(const Module& m, Type type) { return !type_has(m, type, kHasOpaque | kStorageOnly); }
/// How many scalars, vectors, matrices and other indivisible things the type holds.
inline uint32_t leaf_count(const Module& m, Type type) { return m.facts(type).leaves; }

inline bool is_bool(const Module& m, Type type) { return m.op(type) == OpTypeBool; }
inline bool is_int(const Module& m, Type type) { return m.op(type) == OpTypeInt; }
inline bool is_float(const Module& m, Type type) { return m.op(type) == OpTypeFloat; }
inline bool is_scalar(const Module& m, Type type) { return m.op(type) >= OpTypeBool && m.op(type) <= OpTypeFloat; }
inline bool is_vector(const Module& m, Type type) { return m.op(type) == OpTypeVector; }
inline bool is_matrix(const Module& m, Type type) { return m.op(type) == OpTypeMatrix; }
inline bool is_array(const Module& m, Type type) { return m.op(type) == OpTypeArray; }
inline bool is_struct(const Module& m, Type type) { return m.op(type) == OpTypeStruct; }
inline bool is_void(const Module& m, Type type) { return m.op(type) == OpTypeVoid; }
inline bool is_aggregate(const Module& m, Type type) { return m.op(type) >= OpTypeArray && m.op(type) <= OpTypeStruct; }
inline bool is_pointer(const Module& m, Type type) {
  return m.op(type) == OpTypePointer || m.op(type) == kOpTypeUntypedPointer;
}

inline bool is_address(const Module& m, Type type) {
  return is_pointer(m, type) && m.literal(type, 0) == StorageClassPhysicalStorageBuffer;
}
/// The type within all array levels.
inline Type strip_arrays(const Module& m, Type type) {
  while (is_array(m, type) || m.op(type) == OpTypeRuntimeArray) type = Type(m.operand(type, 0));
  return type;
}

/// Whether the type is an interface block, or arrays of them.
inline bool is_block(const Module& m, Type type) { return m.has_trait(strip_arrays(m, type), kBlock | kBufferBlock); }

/// Members, elements, columns or components; 0 if the type has none or the number is not known.
uint32_t element_count(const Module& m, Type type);
inline Type element_type(const Module& m, Type type, uint32_t i = 0) {
  return Type(m.operand(type, is_struct(m, type) ? i : 0));
}
inline Type type_at(const Module& m, Type type, Words path) {
  for (const uint32_t index : path) type = element_type(m, type, index);
  return type;
}
inline uint32_t lane_count(const Module& m, Type type) { return is_vector(m, type) ? m.literal(type, 1) : 1; }
inline Type lane_type(const Module& m, Type type) { return is_vector(m, type) ? Type(m.operand(type, 0)) : type; }
/// Of a scalar, or of a vector's components; 1 for a boolean.
inline uint32_t bit_width(const Module& m, Type type) {
  type = lane_type(m, type);
  return is_bool(m, type) ? 1 : m.literal(type, 0);
}
inline bool is_signed(const Module& m, Type type) { return is_int(m, type) && m.literal(type, 1) != 0; }
/// A scalar type, for a message: `bool`, `uint`, `float16`.
std::string scalar_name(const Module& m, Type type);
/// Whether the two differ in layout at most, as OpCopyLogical demands.
bool match_logically(const Module& m, Type a, Type b);

/// These take a pointer value, not its type.
inline uint32_t storage_of(const Module& m, Value pointer) { return m.literal(m.type(pointer), 0); }
inline Type pointee_of(const Module& m, Value pointer) { return Type(m.operand(m.type(pointer), 1)); }
inline uint32_t array_stride(const Module& m, Type type) {
  return m.decoration(type, DecorationArrayStride).value_or(0);
}

inline Type void_type(Module& m) { return Type(m.intern(OpTypeVoid, {}, {})); }
inline Type bool_type(Module& m) { return Type(m.intern(OpTypeBool, {}, {})); }
inline Type int_type(Module& m, uint32_t width, bool is_signed) {
  return Type(m.intern(OpTypeInt, {}, {lit(width), lit(is_signed ? 1 : 0)}));
}
/// With one lane, the scalar itself.
inline Type vector_type(Module& m, Type scalar, uint32_t lanes) {
  return lanes == 1 ? scalar : Type(m.intern(OpTypeVector, {}, {scalar, lit(lanes)}));
}
inline Type array_type(Module& m, Type element, Value length) {
  return Type(m.intern(OpTypeArray, {}, {element, length}));
}
inline Type pointer_type(Module& m, uint32_t storage, Type pointee) {
  return Type(m.intern(OpTypePointer, {}, {lit(storage), pointee}));
}
/// A struct with no decorations or names, shared with others made this way.
inline Type tuple_type(Module& m, OperandSpan members) { return Type(m.intern(OpTypeStruct, {}, members)); }

}  // namespace hone
