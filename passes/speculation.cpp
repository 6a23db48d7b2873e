#include "passes/speculation.h"

#include <spirv/unified1/GLSL.std.450.h>

#include "ir/effects.h"

namespace hone {
namespace {

constexpr uint32_t kSlow = 4;  // a transcendental function or a division, for one lane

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

bool Speculation::is_read_before(Value variable, Block block) {
  constexpr int kMostReads = 16;
  if (reads_.empty()) {
    reads_.emplace_back();
    for (size_t i = cfg_.blocks().size(); i-- > 0;) {
      const Block reader = cfg_.blocks()[i];
      if (m_.is_erased(reader)) continue;
      for (const Value inst : m_.insts(reader)) {
        if (m_.op(inst) != OpLoad || storage_of(m_, m_.operand(inst, 0)) != StorageClassUniform) continue;
        const Value root = root_of(m_, m_.operand(inst, 0));
        if (reads_[first_read_[root]].block == reader) continue;
        reads_.push_back({reader, first_read_[root]});
        first_read_.set(root, static_cast<uint32_t>(reads_.size() - 1));
      }
    }
  }
  uint32_t at = first_read_[variable];
  for (int seen = 0; at != 0 && seen < kMostReads; ++seen, at = reads_[at].next) {
    const Block reader(m_.resolve(reads_[at].block));
    if (!m_.is_erased(reader) && cfg_.dominates(reader, block)) return true;
  }
  return false;
}

// A guarded index may be out of bounds, and a buffer that the input did not read may be unbound, or shorter than
// its arrays.
uint32_t Speculation::load_cost(Value load, Block block) {
  const Value pointer = m_.operand(load, 0);
  const DerefPath path(m_, pointer);
  const Type type = m_.type(load);
  if (m_.op(path.root) != OpVariable || !is_direct(m_, pointer) || !is_removable(effects_of(m_, load)) ||
      is_aggregate(m_, type))
    return kNever;
  const auto picks_element = [&](Value step) {
    return m_.op(step) == OpDerefArray && is_aggregate(m_, pointee_of(m_, m_.operand(step, 0)));
  };
  const bool is_in_array = std::ranges::any_of(path.steps, picks_element);
  switch (storage_of(m_, path.root)) {
    case StorageClassFunction:
    case StorageClassPrivate:
    case StorageClassPushConstant: return 1;
    case StorageClassInput: return is_in_array ? kNever : lane_count(m_, type);
    // This only names an image or sampler; nothing is read through it.
    case StorageClassUniformConstant: return path.steps.empty() && m_.features.logical ? 0 : kNever;
    case StorageClassUniform:
      return !is_in_array && region_of(m_, path.root) == 0 && is_read_before(path.root, block) ? 2 : kNever;
    default: return kNever;
  }
}

uint32_t Speculation::cost(Value inst, Block block) {
  const Op op = m_.op(inst);
  if (is_debug_record(op)) return 0;
  if (op == OpLoad) return load_cost(inst, block);
  if (!m_.type(inst) || !is_speculatable(effects_of(m_, inst))) return kNever;
  if (is_deref(op)) {
    // Picking a descriptor may already read it.
    const Value root = root_of(m_, inst);
    const bool picks_descriptor = m_.decoration(root, DecorationBinding) && !is_struct(m_, pointee_of(m_, root));
    return picks_descriptor || !is_child_deref(op) ? kNever : 0;
  }
  if ((op >= OpVectorShuffle && op <= OpTranspose) || op == OpBitcast || op == OpFNegate || op == OpCopyLogical)
    return 0;
  const uint32_t lanes = lane_count(m_, m_.type(inst));
  if (op == OpExtInst) return glsl_op(m_, inst) != 0 ? glsl_cost(glsl_op(m_, inst), lanes) : 8 * kSlow;
  if (op >= OpUDiv && op <= OpFMod) return (op == OpFDiv && is_constant(m_, m_.operand(inst, 1)) ? 1 : kSlow) * lanes;
  if (op == OpDot) return lane_count(m_, m_.type(m_.operand(inst, 0)));
  if (op >= OpMatrixTimesScalar && op <= OpOuterProduct) return op == OpMatrixTimesMatrix ? 64 : 16;
  return lanes;
}

}  // namespace hone
