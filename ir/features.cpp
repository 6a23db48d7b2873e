#include "ir/features.h"

#include "ir/declarations.h"
#include "ir/types.h"

namespace hone {
namespace {

void note_capability(Features& features, uint32_t capability) {
  // Many capabilities imply Shader without naming it, so it is assumed until Kernel or Addresses shows otherwise.
  if (capability == CapabilityKernel || capability == CapabilityAddresses) features.logical = false;
  features.declares_shader |= capability == CapabilityShader;
  features.structured = features.logical || features.declares_shader;
  features.physical_pointers |= !features.logical || capability == CapabilityPhysicalStorageBufferAddresses ||
                                capability == CapabilityVariablePointers ||
                                capability == CapabilityVariablePointersStorageBuffer;
  features.int8 |= capability == CapabilityInt8;
  features.int16 |= capability == CapabilityInt16;
  features.float16 |= capability == CapabilityFloat16;
}

void note_volatile(Features& features, uint32_t storage) {
  if (!features.volatile_storage.contains(storage)) features.volatile_storage.push_back(storage);
}

void note_variable(Module& m, Value variable) {
  const Type type = strip_arrays(m, pointee_of(m, variable));
  m.features.has_invariant |= m.has_trait(variable, kInvariant) || m.has_trait(type, kInvariant);
  const uint32_t storage = storage_of(m, variable);
  if (storage == StorageClassPrivate) m.set_extra(variable, m.private_count++);
  if (m.has_trait(variable, kVolatile) || type_has(m, type, kHasVolatile)) note_volatile(m.features, storage);
}

}  // namespace

void note_features(Module& m, Value declaration) {
  if (m.op(declaration) == OpCapability && m.operand_count(declaration) > 0) {
    note_capability(m.features, m.literal(declaration, 0));
  } else if (m.op(declaration) == OpExecutionMode && m.operand_count(declaration) > 1) {
    const uint32_t mode = m.literal(declaration, 1);
    m.features.directed_rounding |= mode == ExecutionModeRoundingModeRTZ || mode == ExecutionModeRoundingModeRTPINTEL ||
                                    mode == ExecutionModeRoundingModeRTNINTEL;
    m.features.flushes_denormals |= mode == ExecutionModeDenormFlushToZero;
  } else if (m.op(declaration) == OpVariable) {
    check_variable(m, declaration);
    note_variable(m, declaration);
  } else if (m.op(declaration) == OpTypeStruct && m.has_trait(declaration, kVolatile)) {
    note_volatile(m.features, StorageClassPhysicalStorageBuffer);
  }
}

}  // namespace hone
