#include "ir/operand_rules.h"

#include "ir/types.h"

namespace hone {
namespace {

// 0 where it is not fixed.
uint32_t arity(Op op) {
  if (op == OpSelect || op == OpBitFieldSExtract || op == OpBitFieldUExtract || op == OpVectorInsertDynamic) return 3;
  if (op == OpBitFieldInsert) return 4;
  if (op == OpLogicalNot || op == OpNot || op == OpBitReverse || op == OpBitCount || op == OpTranspose ||
      op == OpCopyObject || op == OpBitcast || op == OpSNegate || op == OpFNegate ||
      (op >= OpConvertFToU && op <= OpConvertUToPtr) || (op >= OpAny && op <= OpSignBitSet))
    return 1;
  const bool is_binary = (op >= OpIAdd && op <= OpSMulExtended) || (op >= OpLessOrGreater && op <= OpBitwiseAnd);
  return is_binary || op == OpVectorExtractDynamic ? 2 : 0;
}

// Null if the indices, from operand `first` on, leave the type. A type that is not known here is given back.
Type part_type(const Module& m, Value inst, Type type, uint32_t first) {
  for (uint32_t i = first; i < m.operand_count(inst); ++i) {
    const uint32_t count = element_count(m, type);
    if (is_scalar(m, type) || ((count != 0 || is_struct(m, type)) && m.literal(inst, i) >= count)) return {};
    if (m.operand_count(type) == 0 || !m.is_id(type, 0)) return {};
    type = element_type(m, type, m.literal(inst, i));
  }
  return type;
}

bool fits_shuffle(const Module& m, Value inst) {
  const Type type = m.type(inst);
  uint32_t lanes = 0;
  for (uint32_t i = 0; i < 2; ++i) {
    const Type source = m.type(m.operand(inst, i));
    if (!is_vector(m, source)) return !is_scalar(m, source) && element_count(m, source) == 0;
    if (is_vector(m, type) && lane_type(m, source) != lane_type(m, type)) return false;
    lanes += lane_count(m, source);
  }
  for (uint32_t i = 2; i < m.operand_count(inst); ++i) {
    if (m.literal(inst, i) >= lanes && m.literal(inst, i) != kNone) return false;
  }
  return !is_scalar(m, type) && (element_count(m, type) == 0 || lane_count(m, type) + 2 == m.operand_count(inst));
}

bool fits_construct(const Module& m, Value inst) {
  const Type type = m.type(inst);
  const uint32_t count = element_count(m, type);
  if (count == 0) return !is_scalar(m, type);
  uint32_t filled = 0;
  for (uint32_t i = 0; i < m.operand_count(inst) && filled < count; ++i) {
    const Type part = m.type(m.operand(inst, i));
    if ((is_vector(m, type) ? lane_type(m, part) : part) != element_type(m, type, i)) return false;
    filled += is_vector(m, type) ? lane_count(m, part) : 1;
  }
  return filled == count && m.operand_count(inst) <= count;
}

// Cooperative matrices and the like go through the same opcodes, and are left to the validator.
bool fits_lanes(const Module& m, Value inst) {
  const Type type = m.type(inst);
  if (m.op(inst) == OpSelect) return m.type(m.operand(inst, 1)) == type && m.type(m.operand(inst, 2)) == type;
  const bool has_lanes = is_scalar(m, lane_type(m, type));
  bool fits = has_lanes || element_count(m, type) == 0;
  m.for_each_id(inst, [&](Value operand) {
    const Type given = m.type(operand);
    fits &= !has_lanes || (is_scalar(m, lane_type(m, given)) && lane_count(m, given) == lane_count(m, type));
  });
  return fits;
}

}  // namespace

bool has_fitting_operands(const Module& m, Value inst) {
  const Op op = m.op(inst);
  if (is_debug_record(op) || (op > OpUnreachable && op != OpCopyLogical && !is_deref(op) && op != OpCopy)) return true;
  if (op == OpFunctionCall && m.op(m.operand(inst, 0)) != OpFunction) return false;
  if (op == OpExtInst && ExtSet{m.extra(m.operand(inst, 0))} != ExtSet::Glsl) return true;
  for (uint32_t i = op == OpFunctionCall || op == OpExtInst ? 1 : 0; i < m.operand_count(inst); ++i) {
    const bool names_block = op == OpPhi ? i % 2 == 1 : is_branch(op) && (i > 0 || op == OpBranch);
    if (!m.is_id(inst, i) || names_block) continue;
    const Value operand = m.operand(inst, i);
    if (!m.type(operand) || m.op(operand) == OpFunction || is_void(m, m.type(operand))) return false;
  }
  if (arity(op) != 0 && arity(op) != m.operand_count(inst)) return false;
  if (is_componentwise(op)) return fits_lanes(m, inst);
  const auto type_of = [&](uint32_t i) { return m.type(m.operand(inst, i)); };
  switch (op) {
    case OpLoad:
    case OpStore: return is_pointer(m, type_of(0));
    case OpSwitch: return is_int(m, type_of(0));
    case OpCopyObject: return type_of(0) == m.type(inst);
    case OpCopyLogical: return m.op(type_of(0)) == m.op(m.type(inst));
    case OpCompositeExtract: return part_type(m, inst, type_of(0), 1) == m.type(inst);
    case OpCompositeInsert: return type_of(1) == m.type(inst) && part_type(m, inst, type_of(1), 2) == type_of(0);
    case OpCompositeConstruct: return fits_construct(m, inst);
    case OpVectorShuffle: return fits_shuffle(m, inst);
    default: return true;
  }
}

}  // namespace hone
