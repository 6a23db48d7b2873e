#include "ir/builder.h"

namespace hone {
namespace {

void append_access(Operands& operands, Access access) {
  if (access.mask != 0) operands.push_back(lit(access.mask));
  if ((access.mask & MemoryAccessAlignedMask) != 0) operands.push_back(lit(access.alignment));
}

// SPIR-V has a variable that holds addresses say whether they may alias.
void mark_held_addresses(Module& m, Value variable) {
  if (m.has_trait(variable, kAliasHint) || !is_address(m, strip_arrays(m, pointee_of(m, variable)))) return;
  m.set_decorations(variable, m.annotations.with(m.decorations(variable), DecorationAliasedPointer));
}

}  // namespace

Value Builder::extract(Value composite, uint32_t i) {
  if (const Value part = constant_element(m_, composite, i)) return part;
  const Type type = m_.type(composite);
  const Op op = m_.op(composite);
  if (op == OpCompositeConstruct && m_.operand_count(composite) == element_count(m_, type)) {
    return m_.operand(composite, i);
  }
  if (op == OpCopyLogical) return copy_logical(extract(m_.operand(composite, 0), i), element_type(m_, type, i));
  Operands operands = op == OpCompositeExtract ? m_.operands(composite) : Operands{composite};
  operands.push_back(lit(i));
  return emit(OpCompositeExtract, element_type(m_, type, i), operands);
}

Value Builder::construct(Type type, OperandSpan parts) {
  const Value constant = make_composite(m_, type, parts);
  return constant ? constant : emit(OpCompositeConstruct, type, parts);
}

Value Builder::copy_logical(Value value, Type type) {
  if (m_.op(value) == OpCopyLogical) value = m_.operand(value, 0);
  return m_.type(value) == type ? value : emit(OpCopyLogical, type, {value});
}

bool Builder::can_select(const Module& m, Type type) {
  if (!is_plain_data(m, type) || type_has(m, type, kHasPointer | kHasHandle | kHasUnknownLength)) return false;
  return m.version >= kSpirv14 || is_scalar(m, type) || is_vector(m, type);
}

Value Builder::select(Value condition, Value if_true, Value if_false) {
  if (if_true == if_false) return if_true;
  const Type type = m_.type(if_true);
  if (is_vector(m_, type) && m_.version < kSpirv14) {
    Operands lanes;
    for (uint32_t i = 0; i < lane_count(m_, type); ++i) lanes.push_back(condition);
    condition = construct(vector_type(m_, m_.type(condition), lanes.size()), lanes);
  }
  return emit(OpSelect, type, {condition, if_true, if_false});
}

Value Builder::deref(Op op, Type pointee, OperandList operands) {
  const Value parent = operands.begin()->value();
  const Value inst = emit(op, pointer_type(m_, storage_of(m_, parent), pointee), operands);
  if (m_.has_trait(parent, kNonUniform))
    m_.set_decorations(inst, m_.annotations.only(m_.decorations(parent), kNonUniform));
  return inst;
}

Value Builder::deref_child(Value parent, uint32_t i) {
  const Type type = pointee_of(m_, parent);
  if (!is_struct(m_, type)) return deref_array(parent, make_index(m_, i));
  return deref(OpDerefStruct, element_type(m_, type, i), {parent, lit(i)});
}

Value Builder::deref_array(Value parent, Value index) {
  return deref(OpDerefArray, element_type(m_, pointee_of(m_, parent)), {parent, index});
}

Value Builder::deref_wildcard(Value parent) {
  return deref(OpDerefWildcard, element_type(m_, pointee_of(m_, parent)), {parent});
}

Value Builder::deref_like(Value parent, Value step) {
  const Value result = m_.op(step) == OpDerefStruct  ? deref_child(parent, m_.literal(step, 1))
                       : m_.op(step) == OpDerefArray ? deref_array(parent, m_.operand(step, 1))
                                                     : deref_wildcard(parent);
  if (m_.has_trait(step, kNonUniform)) {
    m_.set_decorations(result, m_.annotations.with(m_.decorations(result), DecorationNonUniform));
  }
  return result;
}

Operands load_operands(Value pointer, Access access) {
  Operands operands{pointer};
  append_access(operands, access);
  return operands;
}

Operands store_operands(Value pointer, Value value, Access access) {
  Operands operands{pointer, value};
  append_access(operands, access);
  return operands;
}

Operands copy_operands(Value target, Value source, Access target_access, Access source_access) {
  return {target,
          source,
          lit(target_access.mask),
          lit(target_access.alignment),
          lit(source_access.mask),
          lit(source_access.alignment)};
}

Value add_local(Module& m, Func fn, Type type, DecorationSet decorations) {
  const Value variable = m.create(OpVariable, pointer_type(m, StorageClassFunction, type), {lit(StorageClassFunction)});
  m.set_decorations(variable, decorations);
  mark_held_addresses(m, variable);
  m.body(fn).locals.push_back(variable);
  return variable;
}

Value add_global(Module& m, uint32_t storage, Type type, Value initializer, DecorationSet decorations) {
  Operands operands{lit(storage)};
  if (initializer) operands.push_back(initializer);
  const Value variable = m.create(OpVariable, pointer_type(m, storage, type), operands);
  m.set_decorations(variable, decorations);
  mark_held_addresses(m, variable);
  m.set_extra(variable, m.private_count++);
  m.globals.push_back(variable);
  return variable;
}

}  // namespace hone
