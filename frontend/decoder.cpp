#include "frontend/decoder.h"

#include <spirv-tools/libspirv.h>

#include <array>
#include <memory>

#include "ir/errors.h"

namespace hone {
namespace {

enum WordKind : uint8_t { kLiteralWord, kIdWord, kTypeWord, kResultWord };

constexpr uint8_t kRest = 255;
enum Results : uint8_t { kUnknownShape, kNoResult, kResultOnly, kTypedResult };

struct Shape {
  Results results = kUnknownShape;
  uint8_t fewest_operands = 0;
  uint8_t first_literal = 0;
  uint8_t literal_count = 0;
};

struct Row {
  Op first, last;
  Shape shape;
};

// Later rows override earlier ones.
constexpr Row kRows[] = {
    {OpUndef, OpUndef, {kTypedResult}},
    {OpSourceExtension, OpSourceExtension, {kNoResult, 1, 0, kRest}},
    {OpString, OpString, {kResultOnly, 1, 0, kRest}},
    {OpLine, OpLine, {kNoResult, 3, 1, kRest}},
    {OpNoLine, OpNoLine, {kNoResult}},
    {OpModuleProcessed, OpModuleProcessed, {kNoResult, 1, 0, kRest}},
    {OpExtension, OpExtension, {kNoResult, 1, 0, kRest}},
    {OpExtInstImport, OpExtInstImport, {kResultOnly, 1, 0, kRest}},
    {OpMemoryModel, OpMemoryModel, {kNoResult, 2, 0, kRest}},
    {OpExecutionMode, OpExecutionMode, {kNoResult, 2, 1, kRest}},
    {OpCapability, OpCapability, {kNoResult, 1, 0, kRest}},
    {OpSource, OpSource, {kNoResult, 2, 0, kRest}},
    {OpExtInst, OpExtInst, {kTypedResult, 3, 1, 1}},
    {OpTypeVoid, OpTypeSampler, {kResultOnly}},
    {OpTypeInt, OpTypeInt, {kResultOnly, 2, 0, kRest}},
    {OpTypeFloat, OpTypeFloat, {kResultOnly, 1, 0, kRest}},
    {OpTypeVector, OpTypeImage, {kResultOnly, 2, 1, kRest}},
    {OpTypeSampledImage, OpTypeRuntimeArray, {kResultOnly, 1}},
    {OpTypeArray, OpTypeArray, {kResultOnly, 2}},
    {OpTypeStruct, OpTypeStruct, {kResultOnly}},
    {OpTypePointer, OpTypePointer, {kResultOnly, 2, 0, 1}},
    {OpTypeFunction, OpTypeFunction, {kResultOnly, 1}},
    {OpConstantTrue, OpConstantComposite, {kTypedResult}},
    {OpConstant, OpConstant, {kTypedResult, 1, 0, kRest}},
    {OpConstantNull, OpConstantNull, {kTypedResult}},
    {OpSpecConstantTrue, OpSpecConstantComposite, {kTypedResult}},
    {OpSpecConstant, OpSpecConstant, {kTypedResult, 1, 0, kRest}},
    {OpFunction, OpFunction, {kTypedResult, 2, 0, 1}},
    {OpFunctionParameter, OpFunctionParameter, {kTypedResult}},
    {OpFunctionEnd, OpFunctionEnd, {kNoResult}},
    {OpFunctionCall, OpFunctionCall, {kTypedResult, 1}},
    {OpVariable, OpVariable, {kTypedResult, 1, 0, 1}},
    {OpImageTexelPointer, OpImageTexelPointer, {kTypedResult, 3}},
    {OpLoad, OpLoad, {kTypedResult, 1, 1, kRest}},
    {OpStore, OpStore, {kNoResult, 2, 2, kRest}},
    {OpAccessChain, OpInBoundsAccessChain, {kTypedResult, 1}},
    {OpArrayLength, OpArrayLength, {kTypedResult, 2, 1, 1}},
    {OpVectorExtractDynamic, OpTranspose, {kTypedResult, 1}},
    {OpVectorShuffle, OpVectorShuffle, {kTypedResult, 4, 2, kRest}},
    {OpCompositeExtract, OpCompositeExtract, {kTypedResult, 1, 1, kRest}},
    {OpCompositeInsert, OpCompositeInsert, {kTypedResult, 2, 2, kRest}},
    {OpSpecConstantOp, OpSpecConstantOp, {kTypedResult, 2, 0, 1}},
    {OpCopyLogical, OpCopyLogical, {kTypedResult, 1}},
    {OpSampledImage, OpImageRead, {kTypedResult, 2, 2, 1}},
    {OpImageSampleDrefImplicitLod, OpImageSampleDrefExplicitLod, {kTypedResult, 3, 3, 1}},
    {OpImageSampleProjDrefImplicitLod, OpImageSampleProjDrefExplicitLod, {kTypedResult, 3, 3, 1}},
    {OpImageGather, OpImageDrefGather, {kTypedResult, 3, 3, 1}},
    {OpImageWrite, OpImageWrite, {kNoResult, 3, 3, 1}},
    {OpImage, OpImageQuerySamples, {kTypedResult, 1}},
    {OpConvertFToU, OpConvertUToPtr, {kTypedResult, 1}},
    {OpBitcast, OpBitcast, {kTypedResult, 1}},
    {OpSNegate, OpFNegate, {kTypedResult, 1}},
    {OpIAdd, OpSMulExtended, {kTypedResult, 2}},
    {OpAny, OpFUnordGreaterThanEqual, {kTypedResult, 1}},
    {OpShiftRightLogical, OpBitCount, {kTypedResult, 1}},
    {OpDPdx, OpFwidthCoarse, {kTypedResult, 1}},
    {OpEmitVertex, OpEndStreamPrimitive, {kNoResult}},
    {OpControlBarrier, OpMemoryBarrier, {kNoResult, 2}},
    {OpAtomicLoad, OpAtomicXor, {kTypedResult, 3}},
    {OpAtomicStore, OpAtomicStore, {kNoResult, 4}},
    {OpPhi, OpPhi, {kTypedResult}},
    {OpLoopMerge, OpLoopMerge, {kNoResult, 3, 2, kRest}},
    {OpSelectionMerge, OpSelectionMerge, {kNoResult, 2, 1, kRest}},
    {OpLabel, OpLabel, {kResultOnly}},
    {OpBranch, OpUnreachable, {kNoResult}},
    {OpBranch, OpBranch, {kNoResult, 1}},
    {OpBranchConditional, OpBranchConditional, {kNoResult, 3, 3, kRest}},
    {OpSwitch, OpSwitch, {kNoResult, 2}},
    {OpReturnValue, OpReturnValue, {kNoResult, 1}},
    {OpGroupNonUniformElect, OpGroupNonUniformQuadSwap, {kTypedResult, 1}},
    {OpGroupNonUniformBallotBitCount, OpGroupNonUniformBallotBitCount, {kTypedResult, 3, 1, 1}},
    {OpGroupNonUniformIAdd, OpGroupNonUniformLogicalXor, {kTypedResult, 3, 1, 1}},
    {OpRayQueryGetRayTMinKHR, OpRayQueryGetIntersectionWorldToObjectKHR, {kTypedResult, 1}},
    {OpTerminateInvocation, OpTerminateInvocation, {kNoResult}},
    {OpDemoteToHelperInvocation, OpDemoteToHelperInvocation, {kNoResult}},
    {OpTypeAccelerationStructureKHR, OpTypeAccelerationStructureKHR, {kResultOnly}},
    {OpTraceRayKHR, OpExecuteCallableKHR, {kNoResult}},
    {OpTraceNV, OpTraceNV, {kNoResult}},
    {OpTypeRayQueryKHR, OpTypeRayQueryKHR, {kResultOnly}},
    {OpRayQueryInitializeKHR, OpRayQueryConfirmIntersectionKHR, {kNoResult}},
    {OpRayQueryProceedKHR, OpRayQueryGetIntersectionTypeKHR, {kTypedResult}},
    {OpAtomicFAddEXT, OpAtomicFAddEXT, {kTypedResult}},
};

constexpr auto kShapes = [] {
  std::array<Shape, OpAtomicFAddEXT + 1> shapes{};
  for (const Row& row : kRows) {
    for (Op op = row.first; op <= row.last; ++op) shapes[op] = row.shape;
  }
  return shapes;
}();

WordKind kind_of(spv_operand_type_t type) {
  switch (type) {
    case SPV_OPERAND_TYPE_ID:
    case SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID:
    case SPV_OPERAND_TYPE_SCOPE_ID: return kIdWord;
    case SPV_OPERAND_TYPE_TYPE_ID: return kTypeWord;
    case SPV_OPERAND_TYPE_RESULT_ID: return kResultWord;
    default: return kLiteralWord;
  }
}

}  // namespace

void Decoder::reject(uint32_t at) {
  throw InputError("the instruction at word " + std::to_string(at) + " is cut short or damaged");
}

void Decoder::note_import(const Instruction& inst) {
  if (ext_set_named(decode_string(inst.operands)) == ExtSet::Glsl) glsl_set_ = inst.result;
}

inline bool Decoder::decode_common(Words words, Instruction& inst) {
  if (inst.op >= kShapes.size() || kShapes[inst.op].results == kUnknownShape) return false;
  const Shape shape = kShapes[inst.op];
  const uint32_t skipped = shape.results;  // the opcode, then none, one or two words
  if (words.size() < skipped + shape.fewest_operands) return false;
  inst.type = shape.results == kTypedResult ? words[1] : 0;
  inst.result = shape.results == kNoResult ? 0 : words[skipped - 1];
  if ((shape.results == kTypedResult && inst.type == 0) || (shape.results != kNoResult && inst.result == 0))
    return false;
  inst.operands = words.subspan(skipped);
  inst.first_literal = shape.first_literal;
  inst.literal_count = shape.literal_count == kRest ? 0xFFFF : shape.literal_count;
  switch (inst.op) {
    case OpLoad:
    case OpStore: {  // of the memory operands, only the first three flags take no ids
      const Words memory = inst.operands.subspan(shape.fewest_operands);
      return memory.empty() || (memory[0] < 8 && memory.size() == ((memory[0] & MemoryAccessAlignedMask) != 0 ? 2 : 1));
    }
    case OpExtInst: return inst.operands[0] == glsl_set_;
    case OpSource:  // a language and version, then maybe a file and its text
      if (inst.operands.size() > 2) inst.literal_count = 2;
      return inst.operands.size() <= 3;

    case OpSpecConstantOp: return is_componentwise(inst.operands[0]);

    case OpExtInstImport: note_import(inst); return true;
    default: return true;
  }
}

Instruction Decoder::decode(uint32_t at, bool narrow_labels) {
  const Words words = words_at(at);
  Instruction inst;
  inst.op = words[0] & 0xFFFFU;
  if (!always_parse_ && (inst.op != OpSwitch || narrow_labels) && decode_common(words, inst)) return inst;

  if (kinds_.empty()) parse_all();
  uint32_t i = 1;
  inst.type = i < words.size() && kinds_[at + i] == kTypeWord ? words[i++] : 0;
  inst.result = i < words.size() && kinds_[at + i] == kResultWord ? words[i++] : 0;
  inst.operands = words.subspan(i);
  inst.kinds = kinds_.data() + at + i;
  return inst;
}

void Decoder::parse_all() {
  kinds_.assign(words_.size(), kLiteralWord);
  uint8_t* cursor = kinds_.data() + kHeaderWords;
  const auto on_instruction = [](void* state, const spv_parsed_instruction_t* parsed) {
    uint8_t*& kinds = *static_cast<uint8_t**>(state);
    for (const spv_parsed_operand_t& operand : std::span(parsed->operands, parsed->num_operands)) {
      kinds[operand.offset] = kind_of(operand.type);
    }
    kinds += parsed->num_words;
    return SPV_SUCCESS;
  };
  const std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)> context(spvContextCreate(SPV_ENV_UNIVERSAL_1_6),
                                                                             spvContextDestroy);
  spv_diagnostic raw = nullptr;
  const spv_result_t result =
      spvBinaryParse(context.get(), &cursor, words_.data(), words_.size(), nullptr, on_instruction, &raw);
  const std::unique_ptr<spv_diagnostic_t, decltype(&spvDiagnosticDestroy)> diagnostic(raw, spvDiagnosticDestroy);
  if (result != SPV_SUCCESS) throw InputError(diagnostic ? diagnostic->error : "the module cannot be parsed");
}

}  // namespace hone
