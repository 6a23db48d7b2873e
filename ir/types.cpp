#include "ir/types.h"

#include "ir/constants.h"

namespace hone {
namespace {

constexpr uint64_t kManyLeaves = 1U << 30U;

uint32_t saturate(uint64_t leaves) { return static_cast<uint32_t>(std::min(leaves, kManyLeaves)); }

uint32_t scalar_flags(const Module& m, Type type) {
  const uint32_t width = m.literal(type, 0);
  if (is_int(m, type))
    return (width == 8 && !m.features.int8) || (width == 16 && !m.features.int16) ? kStorageOnly : 0U;
  if (m.operand_count(type) > 1) return kStorageOnly | kHasOddFloat;
  return width == 16 && !m.features.float16 ? kStorageOnly : 0U;
}

TypeFacts facts_of_contents(const Module& m, Type type) {
  const uint32_t opaque = m.features.handles_are_values ? kHasHandle : kHasHandle | kHasOpaque;
  switch (m.op(type)) {
    case OpTypeBool: return {};
    case OpTypeInt:
    case OpTypeFloat: return {1, scalar_flags(m, type), m.literal(type, 0) / 8};
    case OpTypeVector:
    case OpTypeMatrix: return m.facts(element_type(m, type));
    case OpTypeArray:
    case OpTypeRuntimeArray: {
      const TypeFacts element = m.facts(element_type(m, type));
      const uint64_t length = element_count(m, type);
      if (length == 0)
        return {saturate(kManyLeaves), element.flags | kHasArray | kHasUnknownLength, element.widest_scalar};
      return {saturate(length * std::max(element.leaves, 1U)), element.flags | kHasArray, element.widest_scalar};
    }
    case OpTypeStruct: {
      TypeFacts facts{0, m.has_trait(type, kVolatile) ? kHasVolatile : 0U};
      m.for_each_id(type, [&](Value member) {
        facts.leaves = saturate(uint64_t{facts.leaves} + std::max(leaf_count(m, Type(member)), 1U));
        facts.flags |= m.facts(Type(member)).flags;
        facts.widest_scalar = std::max(facts.widest_scalar, m.facts(Type(member)).widest_scalar);
      });
      return facts;
    }
    case OpTypePointer:
    case kOpTypeUntypedPointer: {
      const bool is_physical = is_address(m, type) || !m.features.logical;
      return {1, is_physical ? kHasPointer : kHasPointer | opaque, 8};
    }
    case OpTypeImage:
    case OpTypeSampler:
    case OpTypeSampledImage:
    case OpTypeAccelerationStructureKHR: return {1, opaque};
    default: return {1, kHasOpaque};
  }
}

}  // namespace

TypeFacts derive_type_facts(const Module& m, Type type) {
  TypeFacts facts = facts_of_contents(m, type);
  facts.depth = 0;
  m.for_each_id(type, [&](Value part) {
    if (is_type(m, part)) facts.depth = std::max(facts.depth, m.facts(Type(part)).depth + 1);
  });
  return facts;
}

uint32_t element_count(const Module& m, Type type) {
  switch (m.op(type)) {
    case OpTypeVector:
    case OpTypeMatrix: return m.literal(type, 1);
    case OpTypeStruct: return m.operand_count(type);
    case OpTypeArray: {
      const uint64_t length = constant_bits(m, m.operand(type, 1)).value_or(0);
      return length < kManyLeaves ? static_cast<uint32_t>(length) : 0;
    }
    default: return 0;
  }
}

std::string scalar_name(const Module& m, Type type) {
  if (is_bool(m, type)) return "bool";
  if (!is_int(m, type) && !is_float(m, type)) return std::string(op_name(m.op(type)));
  const std::string family = is_float(m, type) ? "float" : is_signed(m, type) ? "int" : "uint";
  return bit_width(m, type) == 32 ? family : family + std::to_string(bit_width(m, type));
}

bool match_logically(const Module& m, Type a, Type b) {
  if (a == b) return true;
  if (m.op(a) != m.op(b) || leaf_count(m, a) != leaf_count(m, b)) return false;
  if (is_array(m, a)) {
    return m.operand(a, 1) == m.operand(b, 1) && match_logically(m, element_type(m, a), element_type(m, b));
  }
  constexpr uint32_t kMostLeaves = 1U << 16U;  // nested structs can double at each level
  if (!is_struct(m, a) || m.operand_count(a) != m.operand_count(b) || leaf_count(m, a) > kMostLeaves) return false;
  for (uint32_t i = 0; i < m.operand_count(a); ++i) {
    if (!match_logically(m, element_type(m, a, i), element_type(m, b, i))) return false;
  }
  return true;
}

}  // namespace hone
