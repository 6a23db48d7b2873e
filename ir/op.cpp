#include "ir/op.h"

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/GLSL.std.450.h>

#include <array>

namespace hone {

bool is_terminator(Op op) {
  switch (op) {
    case OpTerminateInvocation:
    case OpIgnoreIntersectionKHR:
    case OpTerminateRayKHR:
    case OpEmitMeshTasksEXT:
    case kOpAbort: return true;
    default: return op >= OpBranch && op <= OpUnreachable;
  }
}

bool is_commutative(Op op) {
  switch (op) {
    case OpIAdd:
    case OpFAdd:
    case OpIMul:
    case OpFMul:
    case OpDot:
    case OpBitwiseOr:
    case OpBitwiseXor:
    case OpBitwiseAnd:
    case OpLogicalEqual:
    case OpLogicalNotEqual:
    case OpLogicalOr:
    case OpLogicalAnd:
    case OpIEqual:
    case OpINotEqual:
    case OpFOrdEqual:
    case OpFUnordEqual:
    case OpFOrdNotEqual:
    case OpFUnordNotEqual: return true;
    default: return false;
  }
}

bool is_type_op(Op op) {
  if (op < OpTypePipeStorage) return op >= OpTypeVoid && op <= OpTypePipe;
  return op_name(op).starts_with("Type");
}

bool is_componentwise(Op op) {
  return (op >= OpConvertFToU && op <= OpQuantizeToF16) || (op >= OpSNegate && op <= OpFMod) || op == OpIsNan ||
         op == OpIsInf || (op >= OpLogicalEqual && op <= OpNot && op != 192 && op != 193) || op == OpBitReverse ||
         op == OpBitCount;
}

bool is_componentwise_glsl(uint32_t instruction) {
  return (instruction >= GLSLstd450Round && instruction <= GLSLstd450InverseSqrt) ||
         (instruction >= GLSLstd450FMin && instruction <= GLSLstd450Fma) || instruction == GLSLstd450Ldexp ||
         (instruction >= GLSLstd450FindILsb && instruction <= GLSLstd450FindUMsb) ||
         (instruction >= GLSLstd450NMin && instruction <= GLSLstd450NClamp);
}

std::string_view op_name(Op op) {
  static constexpr std::array<std::string_view, 8> kOwnNames = {"DerefStruct",     "DerefArray", "DerefWildcard",
                                                                "DerefPtrAsArray", "DerefCast",  "Copy",
                                                                "DebugDeclare",    "DebugValue"};
  return op >= OpDerefStruct && op <= OpDebugValue ? kOwnNames[op - OpDerefStruct] : spvOpcodeString(op);
}

ExtSet ext_set_named(std::string_view name) {
  if (name == "GLSL.std.450") return ExtSet::Glsl;
  if (name == "OpenCL.std") return ExtSet::OpenCl;
  if (name.starts_with("NonSemantic.Shader.DebugInfo.") || name == "OpenCL.DebugInfo.100" || name == "DebugInfo") {
    return ExtSet::DebugInfo;
  }
  return name.starts_with("NonSemantic.") ? ExtSet::NonSemantic : ExtSet::Unknown;
}

}  // namespace hone
