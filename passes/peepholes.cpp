#include "passes/peepholes.h"

#include <array>

#include "ir/effects.h"
#include "passes/evaluate.h"
#include "passes/lanes.h"

namespace hone {
namespace {

bool is_integers(const Module& m, Type type) { return is_int(m, lane_type(m, type)); }

// A new instruction with the type and decorations of `inst`.
Value remake(Module& m, Value inst, Op op, OperandSpan operands) {
  const Value made = Builder(m, inst).emit(op, m.type(inst), operands);
  m.set_decorations(made, m.decorations(inst));
  return made;
}
Value remake(Module& m, Value inst, Op op, OperandList operands) { return remake(m, inst, op, OperandSpan(operands)); }

// The operand of a bit cast that only changes signedness, or else `v`.
Value without_sign_cast(const Module& m, Value v) {
  if (m.op(v) != OpBitcast || m.decorations(v) != DecorationSet::None) return v;
  const Value source = m.operand(v, 0);
  const bool keeps_bits = is_integers(m, m.type(v)) && is_integers(m, m.type(source)) &&
                          lane_count(m, m.type(v)) == lane_count(m, m.type(source));
  return keeps_bits ? source : v;
}

// These take integers of either signedness, and give whichever their result type says.
bool ignores_signedness(Op op) {
  switch (op) {
    case OpIAdd:
    case OpISub:
    case OpIMul:
    case OpSNegate:
    case OpSDiv:
    case OpSRem:
    case OpSMod:
    case OpSConvert:
    case OpShiftLeftLogical:
    case OpShiftRightLogical:
    case OpShiftRightArithmetic:
    case OpBitwiseOr:
    case OpBitwiseXor:
    case OpBitwiseAnd:
    case OpNot: return true;
    default: return false;
  }
}

bool reads_either_signedness(Op op) {
  return ignores_signedness(op) || (op >= OpIEqual && op <= OpSLessThanEqual) || op == OpConvertSToF ||
         op == OpConvertUToF || op == OpUConvert || op == OpDerefArray;
}

Value bypass_sign_casts(Module& m, Value inst) {
  bool found = false;
  m.for_each_id(
      inst, [&](Value operand) { found |= m.op(operand) == OpBitcast && without_sign_cast(m, operand) != operand; });
  // Signedness decides how a relaxed integer is extended.
  if (!found || m.has_trait(inst, kRelaxed)) return {};
  Operands operands = m.operands(inst);
  for (Operand& operand : operands) operand = without_sign_cast(m, operand.value());
  const Value made = remake(m, inst, m.op(inst), operands);
  m.copy_attributes(inst, made);
  return made;
}

Value fold_bitcast(Module& m, Value inst) {
  const Value source = m.operand(inst, 0);
  if (m.type(source) == m.type(inst)) return source;
  if (is_undef(m, source) && is_plain_data(m, m.type(inst)) && !is_pointer(m, m.type(inst)))
    return make_undef(m, m.type(inst));
  if (m.op(source) == OpBitcast && !type_has(m, m.type(inst), kHasPointer) &&
      !type_has(m, m.type(m.operand(source, 0)), kHasPointer) && !m.has_trait(source, kRelaxed)) {
    return remake(m, inst, OpBitcast, {m.operand(source, 0)});
  }
  if (without_sign_cast(m, inst) == source && ignores_signedness(m.op(source)) && m.has_one_use(source) &&
      m.decorations(source) == DecorationSet::None) {
    return m.block_of(source) == m.block_of(inst) ? remake(m, inst, m.op(source), m.operands(source)) : Value{};
  }
  return {};
}

// Widening and then narrowing, or widening twice.
Value fold_conversion(Module& m, Value inst) {
  const Op op = m.op(inst);
  const Value middle = m.operand(inst, 0);
  const Op inner = m.op(middle);
  const bool is_pair = op == OpFConvert ? inner == OpFConvert : inner == OpUConvert || inner == OpSConvert;
  if (!is_pair || m.decorations(inst) != DecorationSet::None || m.decorations(middle) != DecorationSet::None) return {};
  const Value source = m.operand(middle, 0);
  if (!is_plain_data(m, m.type(source)) || !is_plain_data(m, m.type(inst)) ||
      (op == OpFConvert && m.features.flushes_denormals))
    return {};
  const uint32_t from = bit_width(m, m.type(source));
  const uint32_t via = bit_width(m, m.type(middle));
  const uint32_t to = bit_width(m, m.type(inst));
  if (via > from && to == from) return m.type(source) == m.type(inst) ? source : remake(m, inst, OpBitcast, {source});
  const bool is_one_step =
      (via > from && to < from) || (via > from && inner == op) || (op != OpFConvert && via < from && to < via);
  return is_one_step ? remake(m, inst, op, {source}) : Value{};
}

// The one scalar that fills all lanes of `vector`, if there is one and making the vector takes an instruction.
Value splat_scalar(const Module& m, Value vector) {
  if (m.op(vector) != OpCompositeConstruct || m.operand_count(vector) != lane_count(m, m.type(vector))) return {};
  for (uint32_t i = 1; i < m.operand_count(vector); ++i) {
    if (m.operand(vector, i) != m.operand(vector, 0)) return {};
  }
  return m.operand(vector, 0);
}

Value fold_multiply(Module& m, Value inst) {
  if (!is_vector(m, m.type(inst))) return {};
  for (uint32_t side = 0; side < 2; ++side) {
    if (const Value scalar = splat_scalar(m, m.operand(inst, 1 - side))) {
      return remake(m, inst, OpVectorTimesScalar, {m.operand(inst, side), scalar});
    }
  }
  return {};
}

Value fold_select(Module& m, Value inst) {
  const Value condition = m.operand(inst, 0);
  if (is_undef(m, m.operand(inst, 1)) || is_undef(m, condition)) return m.operand(inst, 2);
  if (is_undef(m, m.operand(inst, 2))) return m.operand(inst, 1);
  if (const Value scalar = m.version >= kSpirv14 ? splat_scalar(m, condition) : Value{}) {
    return remake(m, inst, OpSelect, {scalar, m.operand(inst, 1), m.operand(inst, 2)});
  }
  return {};
}

// An operation on a constant and on a choice between constants is a choice between its results.
Value fold_through_select(Module& m, Value inst) {
  Operands operands = m.operands(inst);
  uint32_t position = kNone;
  for (uint32_t i = 0; i < operands.size(); ++i) {
    if (operands[i].kind != Operand::Kind::Id || is_constant(m, operands[i].value()) ||
        m.op(operands[i].value()) == OpExtInstImport)
      continue;
    if (position != kNone) return {};
    position = i;
  }
  if (position == kNone) return {};
  const Value select = operands[position].value();
  const Type type = m.type(inst);
  if (m.op(select) != OpSelect || lane_count(m, type) != lane_count(m, m.type(select)) ||
      !(is_scalar(m, type) || is_vector(m, type)))
    return {};
  if (is_vector(m, m.type(m.operand(select, 0))) && !is_componentwise(m.op(inst))) return {};
  std::array<Value, 2> results;
  for (uint32_t i = 0; i < 2; ++i) {
    operands[position] = m.operand(select, i + 1);
    results[i] = evaluate(m, inst, operands);
    if (!results[i]) return {};
  }
  const Value made = Builder(m, inst).emit(OpSelect, type, {m.operand(select, 0), results[0], results[1]});
  m.set_decorations(made, m.annotations.only(m.decorations(inst), kRelaxed));
  return made;
}

Value fold_dynamic_lane(Module& m, Value inst) {
  const bool inserts = m.op(inst) == OpVectorInsertDynamic;
  const Value vector = m.operand(inst, 0);
  const uint64_t lane = constant_bits(m, m.operand(inst, inserts ? 2 : 1)).value_or(kNone);
  if (!is_vector(m, m.type(vector)) || lane >= lane_count(m, m.type(vector))) return {};
  const Operand index = lit(static_cast<uint32_t>(lane));
  return inserts ? remake(m, inst, OpCompositeInsert, {m.operand(inst, 1), vector, index})
                 : remake(m, inst, OpCompositeExtract, {vector, index});
}

Value fold_table_load(Module& m, Value load) {
  const Value pointer = m.operand(load, 0);
  if (!m.has_flag(root_of(m, pointer), kConstantTable) || !is_direct(m, pointer)) return {};
  const DerefPath path(m, pointer);
  Value part = initializer_of(m, path.root);
  for (const Value step : path.steps)
    part = constant_element(m, part, static_cast<uint32_t>(step_index(m, step).value_or(0)));
  return part;
}

}  // namespace

Value apply_peepholes(Module& m, Value inst) {
  const Op op = m.op(inst);
  if (m.has_trait(inst, kOtherTrait)) return {};
  if (reads_either_signedness(op)) {
    if (const Value bypassed = bypass_sign_casts(m, inst)) return bypassed;
  }
  Value result;
  switch (op) {
    case OpCopyObject: return m.type(m.operand(inst, 0)) == m.type(inst) ? m.operand(inst, 0) : Value{};
    case OpLoad: return fold_table_load(m, inst);
    case OpDerefArray: return {};
    case OpSelect: return fold_select(m, inst);
    case OpVectorExtractDynamic:
    case OpVectorInsertDynamic: return fold_dynamic_lane(m, inst);
    case OpImage:
      return m.op(m.operand(inst, 0)) == OpSampledImage && m.type(m.operand(m.operand(inst, 0), 0)) == m.type(inst)
                 ? m.operand(m.operand(inst, 0), 0)
                 : Value{};
    case OpBitcast: result = fold_bitcast(m, inst); break;
    case OpUConvert:
    case OpSConvert:
    case OpFConvert: result = fold_conversion(m, inst); break;
    case OpFMul: result = fold_multiply(m, inst); break;
    default: break;
  }
  bool has_select = false;
  m.for_each_id(inst, [&](Value operand) { has_select |= m.op(operand) == OpSelect; });
  return result || !has_select ? result : fold_through_select(m, inst);
}

}  // namespace hone
