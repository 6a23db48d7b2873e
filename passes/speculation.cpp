#include "passes/speculation.h"

#include <spirv/unified1/GLSL.std.450.h>

#include "ir/effects.h"

namespace hone {
namespace {

constexpr uint32_t kSlow = 4;  // a transcendental function or a division, for one lane

// A descriptor that the input did not use may be unbound, and a guarded index out of bounds.
uint32_t load_cost(const Module& m, Value load) {
  const Value pointer = m.operand(load, 0);
  const Value root = root_of(m, pointer);
  const Type type = m.type(load);
  if (m.op(root) != OpVariable || !is_direct(m, pointer) || !is_removable(effects_of(m, load)) || is_aggregate(m, type))
    return kNeverSpeculate;
  switch (storage_of(m, root)) {
    case StorageClassFunction:
    case StorageClassPrivate:
    case StorageClassPushConstant: return 1;
    case StorageClassInput: return is_array(m, pointee_of(m, root)) ? kNeverSpeculate : lane_count(m, type);
    default: return kNeverSpeculate;
  }
}

uint32_t glsl_cost(uint32_t instruction, uint32_t lanes) {
  if (instruction >= GLSLstd450Asin && instruction <= GLSLstd450Atan2) return 5 * kSlow * lanes;
  if (instruction == GLSLstd450Pow || instruction == GLSLstd450Tan) return 2 * kSlow * lanes;
  if (instruction >= GLSLstd450Sin && instruction <= GLSLstd450InverseSqrt) return kSlow * lanes;
  if (instruction == GLSLstd450FMix) return 2 * lanes;
  if (instruction == GLSLstd450SmoothStep) return 2 * kSlow * lanes;
  if (instruction == GLSLstd450Determinant || instruction == GLSLstd450MatrixInverse) return 16 * kSlow;
  return is_componentwise_glsl(instruction) ? lanes : 3 * kSlow;
}

}  // namespace

uint32_t speculation_cost(const Module& m, Value inst) {
  const Op op = m.op(inst);
  if (is_debug_record(op)) return 0;
  if (op == OpLoad) return load_cost(m, inst);
  if (!m.type(inst) || !is_speculatable(effects_of(m, inst))) return kNeverSpeculate;
  if (is_deref(op)) {
    // Picking a descriptor may already read it.
    const Value root = root_of(m, inst);
    const bool picks_descriptor = m.decoration(root, DecorationBinding) && !is_struct(m, pointee_of(m, root));
    return picks_descriptor || !is_child_deref(op) ? kNeverSpeculate : 0;
  }
  if ((op >= OpVectorShuffle && op <= OpTranspose) || op == OpBitcast || op == OpFNegate || op == OpCopyLogical)
    return 0;
  const uint32_t lanes = lane_count(m, m.type(inst));
  if (op == OpExtInst) return glsl_op(m, inst) != 0 ? glsl_cost(glsl_op(m, inst), lanes) : 8 * kSlow;
  if (op >= OpUDiv && op <= OpFMod) return (op == OpFDiv && is_constant(m, m.operand(inst, 1)) ? 1 : kSlow) * lanes;
  if (op == OpDot) return lane_count(m, m.type(m.operand(inst, 0)));
  if (op >= OpMatrixTimesScalar && op <= OpOuterProduct) return op == OpMatrixTimesMatrix ? 64 : 16;
  return lanes;
}

}  // namespace hone
