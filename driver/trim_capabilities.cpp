// The validator knows from the grammar what each opcode and operand needs, so it has the last word on every removal.
// The survey here spares it the plain cases, and covers what it does not check, checks only for Vulkan, or would let
// pass because another capability implies it.
#include "driver/trim_capabilities.h"

#include <set>

#include "driver/spirv_validator.h"
#include "frontend/lift.h"
#include "ir/types.h"

namespace hone {
namespace {

// Newer than the oldest SPIRV-Headers that the project builds with.
constexpr uint32_t kCapabilityQuadControl = 5087;

// Each before any that it implies.
constexpr uint32_t kCandidates[] = {CapabilityComputeDerivativeGroupLinearNV,
                                    CapabilityComputeDerivativeGroupQuadsNV,
                                    CapabilityFragmentShaderPixelInterlockEXT,
                                    CapabilityFragmentShaderSampleInterlockEXT,
                                    CapabilityFragmentShaderShadingRateInterlockEXT,
                                    CapabilityGeometry,
                                    CapabilityGroupNonUniformPartitionedNV,
                                    CapabilityGroupNonUniformClustered,
                                    CapabilityGroupNonUniformArithmetic,
                                    CapabilityGroupNonUniformVote,
                                    kCapabilityQuadControl,
                                    CapabilityGroupNonUniform,
                                    CapabilityGroups,
                                    CapabilityImageMSArray,
                                    CapabilityInterpolationFunction,
                                    CapabilityMinLod,
                                    CapabilityPhysicalStorageBufferAddresses,
                                    CapabilityRayTraversalPrimitiveCullingKHR,
                                    CapabilityRayQueryKHR,
                                    CapabilityRayTracingKHR,
                                    CapabilityShaderClockKHR,
                                    CapabilityStorageImageReadWithoutFormat,
                                    CapabilityStorageImageWriteWithoutFormat,
                                    CapabilityStorageInputOutput16,
                                    CapabilityStoragePushConstant16,
                                    CapabilityUniformAndStorageBuffer16BitAccess,
                                    CapabilityStorageBuffer16BitAccess,
                                    CapabilityFloat16,
                                    CapabilityFloat64,
                                    CapabilityInt16,
                                    CapabilityInt64,
                                    CapabilityVulkanMemoryModelDeviceScope};

constexpr std::string_view kExtensions[] = {"SPV_EXT_fragment_shader_interlock",
                                            "SPV_EXT_physical_storage_buffer",
                                            "SPV_KHR_16bit_storage",
                                            "SPV_KHR_compute_shader_derivatives",
                                            "SPV_KHR_physical_storage_buffer",
                                            "SPV_KHR_quad_control",
                                            "SPV_KHR_ray_query",
                                            "SPV_KHR_ray_tracing",
                                            "SPV_KHR_shader_clock",
                                            "SPV_NV_compute_shader_derivatives",
                                            "SPV_NV_shader_subgroup_partitioned"};

class Survey {
 public:
  explicit Survey(const Module& m) : m_(m), is_half_(m.node_count()) {
    for (uint32_t i = 1; i < m.node_count(); ++i) {
      if (is_type(m, {i})) note_type(Type({i}));
    }
    for (uint32_t i = 1; i < m.node_count(); ++i) note_use({i});
    for (const EntryPoint& entry : m.entry_points) {
      if (entry.model == ExecutionModelGeometry) needed.insert(CapabilityGeometry);
      if (entry.model >= ExecutionModelRayGenerationKHR && entry.model <= ExecutionModelCallableKHR)
        needed.insert(CapabilityRayTracingKHR);
    }
  }

  std::set<uint32_t> needed;

 private:
  void note_type(Type type) {
    if (!is_pointer(m_, type))
      m_.for_each_id(type, [&](Value part) { is_half_[type.index] = is_half_[type.index] || is_half_[part.index]; });
    if (m_.op(type) == OpTypeImage && m_.literal(type, 3) == 1 && m_.literal(type, 4) == 1 && m_.literal(type, 5) == 2)
      needed.insert(CapabilityImageMSArray);
    if (!is_int(m_, type) && !is_float(m_, type)) return;
    const uint32_t width = bit_width(m_, type);
    is_half_[type.index] = width == 16;
    if (width == 16) needed.insert(is_int(m_, type) ? CapabilityInt16 : CapabilityFloat16);
    if (width == 64) needed.insert(is_int(m_, type) ? CapabilityInt64 : CapabilityFloat64);
  }

  void note_half_pointer(uint32_t storage) {
    if (storage == StorageClassInput || storage == StorageClassOutput) needed.insert(CapabilityStorageInputOutput16);
    if (storage == StorageClassPushConstant) needed.insert(CapabilityStoragePushConstant16);
    if (storage == StorageClassUniform) needed.insert(CapabilityUniformAndStorageBuffer16BitAccess);
    if (storage == StorageClassUniform || storage == StorageClassStorageBuffer ||
        storage == StorageClassPhysicalStorageBuffer || storage == StorageClassShaderRecordBufferKHR)
      needed.insert(CapabilityStorageBuffer16BitAccess);
  }

  void note_image_access(Value inst, uint32_t capability) {
    const Type image = m_.type(m_.operand(inst, 0));
    if (m_.op(image) != OpTypeImage ||
        (m_.literal(image, 6) == ImageFormatUnknown && m_.literal(image, 1) != DimSubpassData))
      needed.insert(capability);
  }

  void note_use(Value v) {
    const Op op = m_.op(v);
    if (op == kOpTypeUntypedPointer || (op == OpTypePointer && is_half_[m_.operand(v, 1).index]))
      note_half_pointer(m_.literal(v, 0));
    if (op == OpImageRead || op == OpImageSparseRead) note_image_access(v, CapabilityStorageImageReadWithoutFormat);
    if (op == OpImageWrite) note_image_access(v, CapabilityStorageImageWriteWithoutFormat);
    if (op >= OpGroupNonUniformElect && op <= OpGroupNonUniformQuadSwap) needed.insert(CapabilityGroupNonUniform);
    if (op >= OpGroupNonUniformIAdd && op <= OpGroupNonUniformLogicalXor) {
      const uint32_t operation = m_.literal(v, 1);
      needed.insert(operation < GroupOperationClusteredReduce    ? CapabilityGroupNonUniformArithmetic
                    : operation == GroupOperationClusteredReduce ? CapabilityGroupNonUniformClustered
                                                                 : CapabilityGroupNonUniformPartitionedNV);
    }
    if (op == OpTypeRayQueryKHR) needed.insert(CapabilityRayQueryKHR);
    // Ray flags are values, which may be computed.
    if (op == OpTypeAccelerationStructureKHR) needed.insert(CapabilityRayTraversalPrimitiveCullingKHR);
  }

  const Module& m_;
  std::vector<bool> is_half_;  // whether a type holds a 16-bit scalar
};

// Where each capability or extension is declared.
std::vector<size_t> declarations_of(Words words, Op op) {
  std::vector<size_t> found;
  for (size_t at = 5; (words[at] & 0xFFFFU) != OpMemoryModel; at += words[at] >> 16U) {
    if ((words[at] & 0xFFFFU) == op) found.push_back(at);
  }
  return found;
}

bool declares(Words words, uint32_t capability) {
  return std::ranges::any_of(declarations_of(words, OpCapability),
                             [&](size_t at) { return words[at + 1] == capability; });
}

template <class Predicate>
void remove_if_valid(std::vector<uint32_t>& words, const Options& options, Op op, Predicate&& goes) {
  const std::vector<size_t> places = declarations_of(words, op);
  for (size_t i = places.size(); i-- > 0;) {
    const uint32_t length = words[places[i]] >> 16U;
    if (!goes(Words(words).subspan(places[i] + 1, length - 1))) continue;
    std::vector<uint32_t> without = words;
    const auto first = without.begin() + static_cast<ptrdiff_t>(places[i]);
    without.erase(first, first + length);
    if (is_valid_spirv(without, options)) words = std::move(without);
  }
}

}  // namespace

void trim_capabilities(std::vector<uint32_t>& words, const Options& options) {
  if (declares(words, CapabilityLinkage)) return;
  require_valid(words, options);  // or nothing could be confirmed
  const std::set<uint32_t> needed = Survey(*lift(words, {.max_id_bound = kNone})).needed;
  for (const uint32_t candidate : kCandidates) {
    if (needed.contains(candidate)) continue;
    remove_if_valid(words, options, OpCapability, [&](Words operands) { return operands[0] == candidate; });
  }
  remove_if_valid(words, options, OpExtension,
                  [&](Words operands) { return std::ranges::count(kExtensions, decode_string(operands)) != 0; });
}

}  // namespace hone
