#include "ir/constants.h"

namespace hone {
namespace {

Value make_zero(Module& m, Type type) {
  return is_scalar(m, type) ? make_constant(m, type, 0) : m.intern(OpConstantNull, type, {});
}

}  // namespace

std::optional<uint64_t> splat_bits(const Module& m, Value v) {
  if (!is_constant(m, v)) return std::nullopt;
  if (!is_vector(m, m.type(v))) return constant_bits(m, v);
  if (m.op(v) == OpConstantNull) return 0;
  for (uint32_t i = 1; i < m.operand_count(v); ++i) {
    if (m.operand(v, i) != m.operand(v, 0)) return std::nullopt;
  }
  return constant_bits(m, m.operand(v, 0));
}

Value constant_element(Module& m, Value v, uint32_t i) {
  const Op op = m.op(v);
  if (op != OpConstantComposite && op != OpConstantNull && op != OpUndef) return {};
  if (i >= element_count(m, m.type(v))) return {};
  if (op == OpConstantComposite) return m.operand(v, i);
  const Type element = element_type(m, m.type(v), i);
  if (!is_plain_data(m, element)) return {};
  if (op == OpUndef) return make_undef(m, element);
  return type_has(m, element, kHasPointer) && m.features.logical ? Value{} : make_zero(m, element);
}

Value make_constant(Module& m, Type type, uint64_t bits) {
  if (is_vector(m, type)) {
    const Value lane = make_constant(m, lane_type(m, type), bits);
    Operands lanes;
    for (uint32_t i = 0; i < lane_count(m, type); ++i) lanes.push_back(lane);
    return m.intern(OpConstantComposite, type, lanes);
  }
  if (is_bool(m, type)) return m.intern((bits & 1U) != 0 ? OpConstantTrue : OpConstantFalse, type, {});
  const uint32_t width = bit_width(m, type);
  // SPIR-V fills the rest of a narrow literal's word with its sign, or with zeros.
  bits = is_signed(m, type) ? static_cast<uint64_t>(sign_extend(bits, width)) : bits & width_mask(width);
  const Operand low = lit(static_cast<uint32_t>(bits));
  if (width <= 32) return m.intern(OpConstant, type, {low});
  return m.intern(OpConstant, type, {low, lit(static_cast<uint32_t>(bits >> 32U))});
}

Value make_index(Module& m, uint32_t index) { return make_constant(m, int_type(m, 32, m.features.logical), index); }

Value make_composite(Module& m, Type type, OperandSpan parts) {
  bool all_undefined = true;
  for (const Operand part : parts) {
    if (is_undef(m, part.value())) continue;
    if (!is_constant(m, part.value())) return {};
    all_undefined = false;
  }
  if (!is_plain_data(m, type) || parts.size() != element_count(m, type)) return {};
  if (all_undefined) return make_undef(m, type);
  if (type_has(m, type, kHasPointer)) return {};
  Operands defined;
  for (const Operand part : parts) {
    defined.push_back(is_undef(m, part.value()) ? make_zero(m, m.type(part.value())) : part.value());
  }
  return m.intern(OpConstantComposite, type, defined);
}

}  // namespace hone
