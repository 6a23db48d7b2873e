#include "passes/specialize.h"

#include "ir/constants.h"
#include "ir/errors.h"
#include "passes/evaluate.h"

namespace hone {
namespace {

bool is_scalar_spec_constant(const Module& m, Value v) {
  return m.op(v) >= OpSpecConstantTrue && m.op(v) <= OpSpecConstant;
}

void require_positive(const Module& m, Value size, const std::string& what) {
  const bool is_negative = is_signed(m, m.type(size)) && constant_index(m, size).value_or(1) < 0;
  if (is_negative || constant_bits(m, size) == 0U)
    throw InputError("the specialization constants make " + what + " " +
                     std::to_string(constant_index(m, size).value_or(0)));
}

// Returns whether a type, or anything else that is interned, used it.
bool make_plain(Module& m, Value symbolic, Value constant) {
  bool changes_type = false;
  for (const Use use : m.uses(symbolic)) {
    changes_type |= m.has_flag(use.user, kInterned);
    if (m.op(use.user) == OpTypeArray) require_positive(m, constant, "an array's length");
    if (m.op(use.user) == OpExecutionModeId ? m.literal(use.user, 1) == ExecutionModeLocalSizeId
                                            : m.decoration(use.user, DecorationBuiltIn) == BuiltInWorkgroupSize)
      require_positive(m, constant, "the workgroup's size");
  }
  if (m.has_trait(symbolic, kBuiltIn)) {
    m.for_each_id(constant, [&](Value size) { require_positive(m, size, "the workgroup's size"); });
    constant = m.intern(m.op(constant), m.type(constant), m.operands(constant), m.decorations(symbolic));
    m.globals.push_back(constant);
  }
  m.replace(symbolic, constant);
  return changes_type;
}

bool freeze(Module& m, Value v) {
  const Op plain = m.op(v) - OpSpecConstantTrue + OpConstantTrue;
  return make_plain(m, v, m.intern(plain, m.type(v), m.operands(v)));
}

Value with_part(Module& m, Value whole, OperandSpan path, Value part) {
  if (path.empty()) return part;
  Operands parts;
  for (uint32_t i = 0; i < element_count(m, m.type(whole)); ++i) {
    const Value old = constant_element(m, whole, i);
    parts.push_back(old && i == path[0].word ? with_part(m, old, path.subspan(1), part) : old);
  }
  return make_composite(m, m.type(whole), parts);
}

Value shuffled(Module& m, Type type, OperandSpan x) {
  const uint32_t first_lanes = lane_count(m, m.type(x[0].value()));
  Operands lanes;
  for (const Operand lane : x.subspan(2)) {
    lanes.push_back(lane.word == kNone        ? make_undef(m, lane_type(m, type))
                    : lane.word < first_lanes ? constant_element(m, x[0].value(), lane.word)
                                              : constant_element(m, x[1].value(), lane.word - first_lanes));
  }
  return make_composite(m, type, lanes);
}

// What is known although some operands are still symbolic.
Value known_in_part(const Module& m, Op op, OperandSpan x) {
  if (op == OpSelect) {
    const auto condition = splat_bits(m, x[0].value());
    return condition ? x[*condition != 0 ? 1 : 2].value() : Value{};
  }
  if (op == OpCompositeExtract && x.size() == 2 && m.op(x[0].value()) == OpSpecConstantComposite &&
      x[1].word < m.operand_count(x[0].value()))
    return m.operand(x[0].value(), x[1].word);
  for (uint32_t i = 0; i < 2 && (op == OpLogicalAnd || op == OpLogicalOr); ++i) {
    if (const auto known = splat_bits(m, x[i].value()))
      return x[(*known != 0) == (op == OpLogicalOr) ? i : 1 - i].value();
  }
  return {};
}

Value fold(Module& m, Value v) {
  constexpr uint32_t kMostRebuiltLeaves = 1U << 16U;
  if (m.op(v) == OpSpecConstantComposite) return make_composite(m, m.type(v), m.operands(v));
  if (m.op(v) != OpSpecConstantOp) return {};
  const Op op = m.literal(v, 0);
  const Operands x = m.operands(v, 1);
  if (const Value known = known_in_part(m, op, x)) return known;
  if (op == OpVectorShuffle) return shuffled(m, m.type(v), x);
  if (op == OpCompositeInsert) {
    if (leaf_count(m, m.type(v)) > kMostRebuiltLeaves) return {};
    return with_part(m, x[1].value(), OperandSpan(x).subspan(2), x[0].value());
  }
  m.rewrite(v, op, x);  // for a moment the plain instruction, which is what evaluate() knows
  const Value constant = evaluate(m, v, x);
  Operands original{lit(op)};
  original.append(x);
  m.rewrite(v, OpSpecConstantOp, original);
  return constant;
}

void state_workgroup_size(Module& m) {
  const auto built_in = std::ranges::find_if(m.globals, [&](Value v) {
    return !m.is_erased(v) && m.decoration(v, DecorationBuiltIn) == BuiltInWorkgroupSize && m.op(v) != OpVariable;
  });
  for (const Value mode : m.execution_modes) {
    if (m.literal(mode, 1) != ExecutionModeLocalSize && m.literal(mode, 1) != ExecutionModeLocalSizeId) continue;
    const Operands sizes = built_in != m.globals.end() ? m.operands(*built_in) : m.operands(mode, 2);
    Operands stated{m.operand(mode, 0), lit(ExecutionModeLocalSize)};
    for (const Operand size : sizes) {
      const auto bits = size.kind == Operand::Kind::Id ? constant_bits(m, size.value()) : std::nullopt;
      if (bits) stated.push_back(lit(static_cast<uint32_t>(*bits)));
    }
    if (stated.size() == 5) m.rewrite(mode, OpExecutionMode, stated);
  }
}

}  // namespace

void set_default_values(Module& m, std::span<const SpecValue> values) {
  for (const auto [constant, bits] : values) {
    if (!is_scalar_spec_constant(m, constant)) continue;
    const Value plain = make_constant(m, m.type(constant), bits);
    m.rewrite(constant, m.op(plain) - OpConstantTrue + OpSpecConstantTrue, m.operands(plain));
  }
}

bool freeze_spec_constants(Module& m) {
  bool changes_type = false;
  for (size_t i = 0; i < m.globals.size(); ++i) {
    if (is_scalar_spec_constant(m, m.globals[i])) changes_type |= freeze(m, m.globals[i]);
  }
  return changes_type;
}

bool fold_spec_constants(Module& m) {
  bool changes_type = false;
  for (size_t i = 0; i < m.globals.size(); ++i) {
    const Value v = m.globals[i];
    const Value known = fold(m, v);
    if (known && (is_constant(m, known) || !m.has_trait(v, kBuiltIn))) changes_type |= make_plain(m, v, known);
  }
  return changes_type;
}

bool specialize(Module& m, std::span<const SpecValue> values) {
  set_default_values(m, values);
  bool changes_type = false;
  for (const SpecValue& value : values) {
    if (is_scalar_spec_constant(m, value.constant)) changes_type |= freeze(m, value.constant);
  }
  changes_type |= fold_spec_constants(m);
  state_workgroup_size(m);
  return changes_type;
}

}  // namespace hone
