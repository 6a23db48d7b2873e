#include "ir/text_syntax.h"

#include "ir/types.h"

namespace hone {
namespace {

constexpr Spelling kStorageClasses[] = {
    {"UniformConstant", StorageClassUniformConstant},
    {"Input", StorageClassInput},
    {"Uniform", StorageClassUniform},
    {"Output", StorageClassOutput},
    {"Workgroup", StorageClassWorkgroup},
    {"CrossWorkgroup", StorageClassCrossWorkgroup},
    {"Private", StorageClassPrivate},
    {"Function", StorageClassFunction},
    {"Generic", StorageClassGeneric},
    {"PushConstant", StorageClassPushConstant},
    {"Image", StorageClassImage},
    {"StorageBuffer", StorageClassStorageBuffer},
    {"PhysicalStorageBuffer", StorageClassPhysicalStorageBuffer},
};

constexpr Spelling kDecorations[] = {
    {"RelaxedPrecision", DecorationRelaxedPrecision},
    {"SpecId", DecorationSpecId},
    {"Block", DecorationBlock},
    {"BufferBlock", DecorationBufferBlock},
    {"RowMajor", DecorationRowMajor},
    {"ColMajor", DecorationColMajor},
    {"ArrayStride", DecorationArrayStride},
    {"MatrixStride", DecorationMatrixStride},
    {"BuiltIn", DecorationBuiltIn},
    {"NoPerspective", DecorationNoPerspective},
    {"Flat", DecorationFlat},
    {"Patch", DecorationPatch},
    {"Centroid", DecorationCentroid},
    {"Sample", DecorationSample},
    {"Invariant", DecorationInvariant},
    {"Restrict", DecorationRestrict},
    {"Aliased", DecorationAliased},
    {"Volatile", DecorationVolatile},
    {"Coherent", DecorationCoherent},
    {"NonWritable", DecorationNonWritable},
    {"NonReadable", DecorationNonReadable},
    {"Location", DecorationLocation},
    {"Component", DecorationComponent},
    {"Binding", DecorationBinding},
    {"DescriptorSet", DecorationDescriptorSet},
    {"Offset", DecorationOffset},
    {"XfbBuffer", DecorationXfbBuffer},
    {"XfbStride", DecorationXfbStride},
    {"NoContraction", DecorationNoContraction},
    {"NonUniform", DecorationNonUniform},
    {"NoSignedWrap", DecorationNoSignedWrap},
    {"AliasedPointer", DecorationAliasedPointer},
};

}  // namespace

std::span<const Spelling> storage_spellings() { return kStorageClasses; }
std::span<const Spelling> decoration_spellings() { return kDecorations; }

Type implied_type(Module& m, Op op, OperandSpan operands) {
  const auto type_of = [&](size_t i) {
    return i < operands.size() && operands[i].kind == Operand::Kind::Id ? m.type(operands[i].value()) : Type();
  };
  const Type first = type_of(0);
  if (op == OpSelect || op == OpCompositeInsert) return type_of(1);
  if (op == OpExtInst) return type_of(2);
  if (!first || op == OpPhi) return {};
  if (op >= OpIEqual && op <= OpFUnordGreaterThanEqual) return vector_type(m, bool_type(m), lane_count(m, first));
  const bool on_pointer = op == OpLoad || is_child_deref(op);
  if (!on_pointer && op != OpCompositeExtract) return first;
  if (on_pointer && m.op(first) != OpTypePointer) return {};

  Type type = on_pointer ? Type(m.operand(first, 1)) : first;
  const size_t steps = op == OpLoad ? 0 : on_pointer ? 1 : operands.size() - 1;
  for (size_t i = 1; i <= steps; ++i) {
    const uint32_t member = is_struct(m, type) && i < operands.size() ? operands[i].word : 0;
    if (member >= m.operand_count(type) || !m.is_id(type, member)) return {};
    type = Type(m.operand(type, member));
    if (!is_type(m, type)) return {};
  }
  return is_child_deref(op) ? pointer_type(m, m.literal(first, 0), type) : type;
}

uint32_t string_position(Op op) {
  switch (op) {
    case OpString:
    case OpExtension:
    case OpExtInstImport:
    case OpSourceExtension:
    case OpSourceContinued:
    case OpModuleProcessed:
    case OpTypeOpaque: return 0;
    case OpSource: return 3;
    default: return kNone;
  }
}

bool is_name_character(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '.' ||
         c == '[' || c == ']';
}

}  // namespace hone
