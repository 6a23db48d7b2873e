#include "ir/declarations.h"

#include "ir/errors.h"
#include "ir/types.h"

namespace hone {
namespace {

[[noreturn, gnu::cold, gnu::noinline]] void reject(Op op) {
  throw InputError(std::string("an Op").append(op_name(op)).append(" is malformed"));
}

bool is_well_formed(const Module& m, Op op, OperandSpan operands) {
  const auto type = [&](size_t i) {
    return i < operands.size() && operands[i].kind == Operand::Kind::Id && is_type(m, operands[i].value());
  };
  const auto literal = [&](size_t i) { return i < operands.size() && operands[i].kind == Operand::Kind::Literal; };
  const auto count = [&](size_t i) { return literal(i) && operands[i].word != 0; };
  switch (op) {
    case OpTypeVoid:
    case OpTypeBool: return operands.empty();
    case OpTypeInt: return count(0) && literal(1);
    case OpTypeFloat: return count(0);
    case OpTypeVector:
      return type(0) && count(1) &&
             (is_scalar(m, Type(operands[0].value())) || is_pointer(m, Type(operands[0].value())));
    case OpTypeMatrix: return type(0) && count(1) && is_vector(m, Type(operands[0].value()));
    case OpTypeArray:
      return type(0) && operands.size() == 2 && operands[1].kind == Operand::Kind::Id &&
             is_int(m, m.type(operands[1].value()));
    case OpTypeImage: return type(0) && operands.size() >= 7;
    case OpTypeSampledImage:
    case OpTypeRuntimeArray: return type(0);
    case OpTypePointer: return literal(0) && type(1);
    case kOpTypeUntypedPointer: return literal(0);
    case OpTypeStruct:
    case OpTypeFunction:
      for (size_t i = 0; i < operands.size(); ++i) {
        if (!type(i)) return false;
      }
      return true;
    default: return true;
  }
}

// Parts that are declared already, and shallower than the whole, leave no room for a cycle.
bool are_parts(const Module& m, Type type, OperandSpan parts) {
  const uint32_t count = element_count(m, type);
  return (count == 0 || count == parts.size()) && std::ranges::all_of(parts, [&](Operand part) {
           const Type part_type = part.kind == Operand::Kind::Id ? m.type(part.value()) : Type();
           return part_type && m.facts(part_type).depth < m.facts(type).depth;
         });
}

}  // namespace

void check_type(const Module& m, Op op, OperandSpan operands) {
  if (!is_well_formed(m, op, operands)) reject(op);
  for (const Operand operand : operands) {
    if (operand.kind != Operand::Kind::Id) continue;
    if (m.is_erased(operand.value())) reject(op);
    if (is_type(m, operand.value()) && m.facts(Type(operand.value())).depth >= kDeepestType)
      throw LimitError("types are nested deeper than the limit of " + std::to_string(kDeepestType));
  }
}

void check_constant(const Module& m, Op op, Type type, OperandSpan operands) {
  if (!type) reject(op);
  bool holds = true;
  switch (op) {
    case OpConstantTrue:
    case OpConstantFalse:
    case OpSpecConstantTrue:
    case OpSpecConstantFalse: holds = is_bool(m, type) && operands.empty(); break;
    case OpConstant:
    case OpSpecConstant:
      holds = (is_int(m, type) || is_float(m, type)) && operands.size() == (uint64_t{bit_width(m, type)} + 31) / 32;
      break;
    case OpConstantComposite:
    case OpSpecConstantComposite: holds = are_parts(m, type, operands); break;
    default: break;
  }
  if (!holds) reject(op);
}

void check_variable(const Module& m, Value variable) {
  if (m.op(m.type(variable)) != OpTypePointer || storage_of(m, variable) != m.literal(variable, 0)) reject(OpVariable);
}

void complete_forward_pointer(Module& m, Value pointer, Op op, OperandSpan operands) {
  if (op != OpTypePointer && op != kOpTypeUntypedPointer) reject(OpTypeForwardPointer);
  check_type(m, op, operands);
  m.rewrite(pointer, op, operands);
}

}  // namespace hone
