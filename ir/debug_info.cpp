#include "ir/debug_info.h"

#include "ir/constants.h"

namespace hone {
namespace {

// Operand positions in extended instructions, which begin with the set and the instruction number.
constexpr uint32_t kScopeScope = 2;
constexpr uint32_t kScopeInlinedAt = 3;
constexpr uint32_t kInlinedAtOuter = 4;
constexpr uint32_t kLineSource = 2;
constexpr uint32_t kLineFirst = 3;
constexpr uint32_t kSourceFile = 2;
constexpr uint32_t kDefinitionFunction = 2;
constexpr uint32_t kVariableScope = 7;
constexpr uint32_t kGlobalVariable = 9;
constexpr uint32_t kGlobalFlags = 10;

constexpr uint32_t kDebugGlobalVariable = 18;
constexpr uint32_t kDebugLocalVariable = 26;
constexpr uint32_t kDebugExpression = 31;

Value uint_constant(Module& m, uint32_t value) { return make_constant(m, int_type(m, 32, false), value); }

Value optional_operand(const Module& m, Value inst, uint32_t i) {
  return i < m.operand_count(inst) ? m.operand(inst, i) : Value{};
}

// A copy of `inst` that ends with `last` as operand `position`.
Value with_last_operand(Module& m, Value inst, uint32_t position, Value last) {
  Operands operands = m.operands(inst);
  operands.truncate(position);
  operands.push_back(last);
  return m.create(OpExtInst, m.type(inst), operands);
}

}  // namespace

SourceLine source_line(const Module& m, Value inst) {
  const SourceLocation& source = m.source(m.location(inst));
  if (source.line) return {m.operand(source.line, 0), m.literal(source.line, 1)};
  if (!source.debug_line) return {};
  return {optional_operand(m, m.operand(source.debug_line, kLineSource), kSourceFile),
          static_cast<uint32_t>(constant_bits(m, m.operand(source.debug_line, kLineFirst)).value_or(0))};
}

GlobalDescriptions::GlobalDescriptions(Module& m) : m_(m), description_of_(m) {
  for (const Value v : m.globals) {
    if (m.op(v) == OpExtInst && ExtSet{m.extra(m.operand(v, 0))} == ExtSet::DebugInfo &&
        m.literal(v, 1) == kDebugGlobalVariable && m.operand_count(v) > kGlobalFlags)
      description_of_.set(m.operand(v, kGlobalVariable), v);
  }
}

void GlobalDescriptions::declare_as_local(Value global, Func fn, Value local) {
  const Value description = description_of_[global];
  const Value definition = m_.body(fn).debug_definition;
  if (!description || !definition) return;
  const Value set = m_.operand(description, 0);
  const Value function = m_.operand(definition, kDefinitionFunction);
  const Type type = m_.type(description);
  Operands operands = m_.operands(description);  // the two kinds begin alike
  operands[1] = lit(kDebugLocalVariable);
  operands.truncate(kVariableScope);
  operands.append(OperandList{function, m_.raw_operand(description, kGlobalFlags)});
  const Value variable = m_.globals.emplace_back(m_.create(OpExtInst, type, operands));
  const Value record = m_.create(
      OpDebugDeclare, {}, {set, variable, weak(local), m_.intern(OpExtInst, type, {set, lit(kDebugExpression)})});
  m_.place(record, m_.next(m_.entry(fn)));
  m_.set_location(record, m_.add_location({{}, {}, m_.create(OpExtInst, type, {set, lit(kDebugScope), function})}));
  m_.features.has_debug_records = true;
}

DebugDeclares::DebugDeclares(Module& m, Func fn) : m_(m), first_(m) {
  if (!m.features.has_debug_records || !fn) return;
  for (const Block block : m.blocks(fn)) {
    for (const Value inst : m.insts(block)) {
      if (m.op(inst) == OpDebugDeclare) add(inst, m.resolve(m.operand(inst, 2)));
    }
  }
}

void DebugDeclares::add(Value record, Value variable) {
  links_.push_back({record, first_[variable]});
  first_.set(variable, static_cast<uint32_t>(links_.size()));
}

Value DebugDeclares::derive(Value record, Op op, Value target, Words path, Value anchor) {
  Operands operands = m_.operands(record);
  operands[2] = weak(target);
  for (const uint32_t index : path) operands.push_back(uint_constant(m_, index));
  const Value derived = m_.create(op, {}, operands);
  m_.place(derived, anchor);
  m_.set_location(derived, m_.location(anchor) == Location::None ? m_.location(record) : m_.location(anchor));
  return derived;
}

void DebugDeclares::declare_piece(Value variable, Value piece, Words path) {
  for (uint32_t at = first_[variable]; at != 0; at = links_[at - 1].next) {
    const Value record = links_[at - 1].record;
    add(derive(record, OpDebugDeclare, piece, path, record), piece);
  }
}

void DebugDeclares::record_value(Value variable, Words path, Value value, Value anchor) {
  for (uint32_t at = first_[variable]; at != 0; at = links_[at - 1].next) {
    derive(links_[at - 1].record, OpDebugValue, value, path, anchor);
  }
}

// The chain `inlined_at` with this call at its outer end.
Value InlinedLocations::extend_chain(Value inlined_at) {
  SmallVector<Value> links;  // not yet copied, the innermost first
  for (; inlined_at && !chains_[inlined_at]; inlined_at = optional_operand(m_, inlined_at, kInlinedAtOuter))
    links.push_back(inlined_at);
  Value outer = inlined_at ? chains_[inlined_at] : call_site();
  while (!links.empty()) {
    const Value link = links.pop_back();
    outer = m_.globals.emplace_back(with_last_operand(m_, link, kInlinedAtOuter, outer));
    chains_.set(link, outer);
  }
  return outer;
}

Value InlinedLocations::call_site() {
  if (!call_site_) {
    const Value set = m_.operand(call_.scope, 0);
    const uint32_t line = call_.line ? m_.literal(call_.line, 1) : 0;
    Operands operands{set, lit(kDebugInlinedAt), lit(line), m_.operand(call_.scope, kScopeScope)};
    if (m_.string_operand(set).starts_with("NonSemantic.")) {
      operands[2] = call_.debug_line ? m_.operand(call_.debug_line, kLineFirst) : uint_constant(m_, line);
    }
    if (const Value outer = optional_operand(m_, call_.scope, kScopeInlinedAt)) operands.push_back(outer);
    call_site_ = m_.globals.emplace_back(m_.create(OpExtInst, m_.type(call_.scope), operands));
  }
  return call_site_;
}

Location InlinedLocations::operator()(Location location) {
  SourceLocation source = m_.source(location);
  if (!source.scope || !call_.scope) return location;
  if (!chains_[source.scope]) {
    const Value chain = extend_chain(optional_operand(m_, source.scope, kScopeInlinedAt));
    chains_.set(source.scope, with_last_operand(m_, source.scope, kScopeInlinedAt, chain));
  }
  source.scope = chains_[source.scope];
  return m_.add_location(source);
}

}  // namespace hone
