#include "ir/effects.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <array>

namespace hone {
namespace {

enum class Class : uint8_t {
  Unknown,
  Speculatable,
  Pure,
  Division,
  Derivative,
  Subgroup,
  TexelPointer,
  ImageRead,
  ImageWrite,
  Synchronizing,
  Access,
  Extended,
  Call,
  Control,
  End,
};

struct Row {
  Op first, last;
  Class kind;
};

// Besides what is_always_speculatable() takes. Later rows override earlier ones.
constexpr Row kRows[] = {
    {OpVectorExtractDynamic, OpVectorInsertDynamic, Class::Pure},

    {OpSampledImage, OpImageQuerySamples, Class::Pure},
    {OpImageSampleImplicitLod, OpImageSampleImplicitLod, Class::Derivative},
    {OpImageSampleDrefImplicitLod, OpImageSampleDrefImplicitLod, Class::Derivative},
    {OpImageSampleProjImplicitLod, OpImageSampleProjImplicitLod, Class::Derivative},
    {OpImageSampleProjDrefImplicitLod, OpImageSampleProjDrefImplicitLod, Class::Derivative},
    {OpImageQueryLod, OpImageQueryLod, Class::Derivative},
    {OpImageRead, OpImageRead, Class::ImageRead},
    {OpImageWrite, OpImageWrite, Class::ImageWrite},
    {OpImageSparseSampleImplicitLod, OpImageSparseSampleProjDrefExplicitLod, Class::Derivative},
    {OpImageSparseFetch, OpImageSparseTexelsResident, Class::Pure},
    {OpImageSparseRead, OpImageSparseRead, Class::ImageRead},
    {OpImageTexelPointer, OpImageTexelPointer, Class::TexelPointer},
    {OpArrayLength, OpArrayLength, Class::Pure},

    {OpUDiv, OpSDiv, Class::Division},
    {OpUMod, OpSMod, Class::Division},
    {OpCopyLogical, OpCopyLogical, Class::Speculatable},
    {OpPtrEqual, OpPtrDiff, Class::Pure},
    {OpSDot, OpSUDotAccSat, Class::Speculatable},
    {kOpFma, kOpFma, Class::Speculatable},
    {OpDPdx, OpFwidthCoarse, Class::Derivative},
    {OpGroupNonUniformElect, OpGroupNonUniformQuadSwap, Class::Subgroup},
    {OpSubgroupBallotKHR, OpSubgroupFirstInvocationKHR, Class::Subgroup},
    {OpSubgroupAllKHR, OpSubgroupReadInvocationKHR, Class::Subgroup},
    {OpControlBarrier, OpAtomicXor, Class::Synchronizing},
    {OpEmitVertex, OpEndStreamPrimitive, Class::Synchronizing},
    {OpAtomicFMinEXT, OpAtomicFMaxEXT, Class::Synchronizing},
    {OpAtomicFAddEXT, OpAtomicFAddEXT, Class::Synchronizing},
    {OpLoad, OpStore, Class::Access},
    {OpCopy, OpCopy, Class::Access},

    {OpExtInst, OpExtInst, Class::Extended},
    {OpFunctionCall, OpFunctionCall, Class::Call},
    {OpPhi, OpPhi, Class::Pure},
    {OpBranch, OpUnreachable, Class::Control},
    {OpDebugDeclare, OpDebugValue, Class::Control},
    {OpKill, OpKill, Class::End},
    {OpTerminateInvocation, OpTerminateInvocation, Class::End},
};

constexpr auto kClasses = [] {
  std::array<Class, OpDebugValue + 1> classes{};
  for (const Row& row : kRows) {
    for (Op op = row.first; op <= row.last; ++op) classes[op] = row.kind;
  }
  return classes;
}();

constexpr Effects kAnything{kAllRegions, kAllRegions, kMustRun | kMayTrap | kConvergent};
// These never reach Function or Private memory, but through a pointer operand.
constexpr uint64_t kOrderedRegions = kSharedRegions | kFunctionRegion;
constexpr Effects kSynchronizes{kOrderedRegions, kOrderedRegions, kMustRun | kMayTrap | kConvergent};

// Built-in inputs that a demote, or a trace or other call that may move the invocation, can change.
bool is_changing_input(const Module& m, Value variable) {
  switch (m.decoration(variable, DecorationBuiltIn).value_or(kNone)) {
    case BuiltInHelperInvocation:
    case BuiltInRayTmaxKHR:
    case BuiltInHitTNV: return true;
    case BuiltInSMIDNV:
    case BuiltInWarpIDNV:
    case BuiltInSubgroupSize:
    case BuiltInSubgroupLocalInvocationId:
    case BuiltInSubgroupEqMask:
    case BuiltInSubgroupGeMask:
    case BuiltInSubgroupGtMask:
    case BuiltInSubgroupLeMask:
    case BuiltInSubgroupLtMask:
      return std::ranges::any_of(m.entry_points, [](const EntryPoint& entry) {
        return entry.model >= ExecutionModelRayGenerationKHR && entry.model <= ExecutionModelCallableKHR;
      });
    default: return false;
  }
}

bool is_uniform_block(const Module& m, Value root) {
  return m.op(root) == OpVariable && !m.has_trait(strip_arrays(m, pointee_of(m, root)), kBufferBlock);
}

// glslang puts `readonly restrict` on each member of the block.
bool is_restricted_read_only(const Module& m, Value root) {
  if (m.op(root) != OpVariable) return false;
  if (m.has_trait(root, kRestrict) && m.has_trait(root, kNonWritable)) return true;
  const Type block = pointee_of(m, root);
  return m.has_trait(root, kRestrict) && is_struct(m, block) && m.operand_count(block) == 1 &&
         m.decoration(block, DecorationNonWritable, 0);
}

bool has_pointer_operand(const Module& m, Value inst) {
  bool found = false;
  m.for_each_id(inst, [&](Value operand) { found |= is_pointer(m, m.type(operand)); });
  return found;
}

inline Effects access_effects(const Module& m, Value inst) {
  Effects effects{0, 0, kMayTrap};
  for (uint32_t side = 0; side < (m.op(inst) == OpCopy ? 2 : 1); ++side) {
    const Value root = root_of(m, m.operand(inst, side));
    const bool writes = side == 0 && m.op(inst) != OpLoad;
    const uint64_t region = region_of(m, root);
    (writes ? effects.writes : effects.reads) |= region;
    if (writes) effects.flags |= kMustRun;
    // A volatile image is still the same image at every load; its reads and writes are what matter.
    if (!is_plain_access(m, inst, side) ||
        (is_volatile(m, root) && storage_of(m, root) != StorageClassUniformConstant)) {
      effects = {effects.reads | region | kSharedRegions, effects.writes | region | kSharedRegions,
                 kMustRun | kMayTrap};
    }
  }
  return effects;
}

Effects extended_effects(const Module& m, Value inst) {
  const uint32_t instruction = m.literal(inst, 1);
  switch (ExtSet{m.extra(m.operand(inst, 0))}) {
    case ExtSet::Glsl:
      if (instruction >= GLSLstd450InterpolateAtCentroid && instruction <= GLSLstd450InterpolateAtOffset) {
        return {0, 0, kMayTrap | kDerivative};
      }
      if (instruction != GLSLstd450Modf && instruction != GLSLstd450Frexp) return {};
      return {0, region_of(m, root_of(m, m.operand(inst, 3))), kMustRun | kMayTrap};
    case ExtSet::OpenCl: return has_pointer_operand(m, inst) ? kAnything : Effects{};
    case ExtSet::DebugInfo:
    case ExtSet::NonSemantic: return {has_pointer_operand(m, inst) ? kAllRegions : 0, 0, kMustRun | kMayTrap};
    default: return kAnything;
  }
}

Effects image_read_effects(const Module& m, Value inst) {
  const Value image = m.operand(inst, 0);
  constexpr uint32_t kOrdering =
      uint32_t{ImageOperandsVolatileTexelMask} | ImageOperandsMakeTexelVisibleMask | ImageOperandsNonPrivateTexelMask;
  const bool is_plain = m.op(image) == OpLoad && !is_volatile(m, root_of(m, m.operand(image, 0))) &&
                        (m.operand_count(inst) < 3 || (m.literal(inst, 2) & kOrdering) == 0);
  return is_plain ? Effects{kBufferRegion, 0, kMayTrap} : kSynchronizes;
}

bool divisor_is_safe(const Module& m, Value inst) {
  const Value divisor = m.operand(inst, 1);
  const uint64_t bits = splat_bits(m, divisor).value_or(0);
  return bits != 0 && bits != width_mask(bit_width(m, m.type(divisor)));
}

}  // namespace

uint64_t region_of(const Module& m, Value root) {
  switch (storage_of(m, root)) {
    case StorageClassFunction: return kFunctionRegion;
    case StorageClassPrivate:
      if (m.op(root) != OpVariable) return kPrivateRegions;
      return m.has_flag(root, kConstantTable) ? 0
                                              : 1ULL << (kFirstPrivateBit + m.extra(root) % (64 - kFirstPrivateBit));
    case StorageClassInput:
      return m.op(root) != OpVariable || (m.has_trait(root, kBuiltIn) && is_changing_input(m, root)) ? kOtherRegion : 0;
    case StorageClassUniformConstant:
    case StorageClassPushConstant:
    case StorageClassShaderRecordBufferKHR: return 0;
    case StorageClassOutput: return kOutputRegion;
    case StorageClassWorkgroup: return kWorkgroupRegion;
    case StorageClassUniform:
      if (is_uniform_block(m, root)) return 0;
      [[fallthrough]];
    case StorageClassStorageBuffer: return is_restricted_read_only(m, root) ? 0 : kBufferRegion;
    case StorageClassPhysicalStorageBuffer:
    case StorageClassCrossWorkgroup:
    case StorageClassImage: return kBufferRegion;
    case StorageClassCallableDataKHR:
    case StorageClassIncomingCallableDataKHR:
    case StorageClassRayPayloadKHR:
    case StorageClassHitAttributeKHR:
    case StorageClassIncomingRayPayloadKHR:
    case StorageClassTaskPayloadWorkgroupEXT: return kOtherRegion;
    default: return kAllRegions;
  }
}

bool is_volatile(const Module& m, Value root) {
  // An untyped pointer does not show which variable it came from, or that variable's decorations.
  if (m.op(m.type(root)) != OpTypePointer) return true;
  if (m.has_trait(root, kVolatile) || type_has(m, pointee_of(m, root), kHasVolatile)) return true;
  if (m.op(root) == OpVariable || m.features.volatile_storage.empty()) return false;
  return storage_of(m, root) == StorageClassGeneric || m.features.volatile_storage.contains(storage_of(m, root));
}

Effects look_up_effects(const Module& m, Value inst) {
  const Op op = m.op(inst);
  switch (op < kClasses.size() ? kClasses[op] : Class::Unknown) {
    case Class::Speculatable: return {};
    case Class::Pure: return {0, 0, kMayTrap};
    case Class::Division: return {0, 0, divisor_is_safe(m, inst) ? 0U : kMayTrap};
    case Class::Derivative: return {0, 0, kMayTrap | kDerivative};
    case Class::Subgroup: return {0, 0, kMayTrap | kConvergent};
    case Class::TexelPointer: return {region_of(m, root_of(m, m.operand(inst, 0))), 0, kMayTrap};
    case Class::ImageRead: return image_read_effects(m, inst);
    case Class::ImageWrite: return {0, kBufferRegion, kMustRun | kMayTrap};
    case Class::Synchronizing: {
      const bool on_private = m.operand_count(inst) > 0 && is_pointer(m, m.type(m.operand(inst, 0))) &&
                              storage_of(m, m.operand(inst, 0)) == StorageClassPrivate;
      return on_private ? kAnything : kSynchronizes;
    }
    case Class::Access: return access_effects(m, inst);
    case Class::Extended: return extended_effects(m, inst);
    case Class::Call: return m.body(Func(m.operand(inst, 0))).effects;
    case Class::Control: return {0, 0, kMustRun | kMayTrap};
    // What was written to shared memory before counts, so that no such write may be dropped or moved past it.
    case Class::End: return {kSharedRegions & ~kOutputRegion, 0, kMustRun | kMayTrap | kEndsInvocation};
    case Class::Unknown: break;
  }
  return {kAnything.reads, kAnything.writes, is_terminator(op) ? kAnything.flags | kEndsInvocation : kAnything.flags};
}

bool may_write(const Module& m, Value inst, const DerefPath& path) {
  const Effects effects = effects_of(m, inst);
  if ((effects.writes & region_of(m, path.root)) == 0) return false;
  return !is_simple_access(m, inst, effects) || alias(m, DerefPath(m, m.operand(inst, 0)), path) != Alias::No;
}

bool may_read(const Module& m, Value inst, const DerefPath& path) {
  const Effects effects = effects_of(m, inst);
  if ((effects.reads & region_of(m, path.root)) == 0) return false;
  return !is_simple_access(m, inst, effects) ||
         alias(m, DerefPath(m, m.operand(inst, m.op(inst) == OpCopy ? 1 : 0)), path) != Alias::No;
}

void summarize_effects(Module& m, Func fn) {
  Effects sum{0, 0, kMayTrap};
  for (const Block block : m.blocks(fn)) {
    for (const Value inst : m.insts(block)) {
      const Op op = m.op(inst);
      if ((op >= OpBranch && op <= OpUnreachable && op != OpKill) || is_debug_record(op)) continue;
      Effects effects = effects_of(m, inst);
      if (is_simple_access(m, inst, effects)) {
        // Callers cannot see the function's own variables.
        const bool first_is_own = is_local(m, root_of(m, m.operand(inst, 0)));
        if (op == OpCopy ? is_local(m, root_of(m, m.operand(inst, 1))) : first_is_own) effects.reads = 0;
        if (first_is_own) effects = {effects.reads, 0, 0};
      }
      sum = {sum.reads | effects.reads, sum.writes | effects.writes, sum.flags | effects.flags};
    }
  }
  m.body(fn).effects = sum;
}

void erase_with_operands(Module& m, Value inst) {
  SmallVector<Value, 32> pending;
  const auto erase = [&](Value v) {
    m.for_each_id(v, [&](Value operand) {
      if (m.block_of(operand)) pending.push_back(operand);
    });
    m.erase(v);
  };
  erase(inst);
  while (!pending.empty()) {
    const Value v = pending.pop_back();
    if (!m.has_uses(v) && !m.is_erased(v) && m.op(v) != OpLabel && is_removable(effects_of(m, v))) erase(v);
  }
}

void replace_and_clean(Module& m, Value inst, Value value) {
  m.replace_uses(inst, value);
  erase_with_operands(m, inst);
  m.forward(inst, value);
}

bool erase_if_dead(Module& m, Value v) {
  if (m.has_uses(v) || !m.type(v) || !m.block_of(v) || !is_removable(effects_of(m, v))) return false;
  erase_with_operands(m, v);
  return true;
}

}  // namespace hone
