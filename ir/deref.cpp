#include "ir/deref.h"

#include "ir/effects.h"

namespace hone {
namespace {

Type first_scalar(const Module& m, Type type) {
  while (is_vector(m, type) || is_matrix(m, type)) type = element_type(m, type);
  return type;
}

// A number of which the offset of `step` in its parent is a multiple.
uint32_t offset_factor(const Module& m, Value step) {
  const Type parent = pointee_of(m, m.operand(step, 0));
  if (is_struct(m, parent)) return m.decoration(parent, DecorationOffset, m.literal(step, 1)).value_or(1);
  const uint32_t stride = is_aggregate(m, parent) ? array_stride(m, parent) : bit_width(m, first_scalar(m, parent)) / 8;
  // In a matrix, the stride and the order depend on the enclosing struct; only the scalar's size is certain.
  const auto index = is_aggregate(m, parent) ? step_index(m, step) : std::nullopt;
  return std::max(stride, 1U) * static_cast<uint32_t>(index.value_or(1));
}

bool variables_may_overlap(const Module& m, Value a, Value b) {
  if (m.has_trait(a, kRestrict) || m.has_trait(b, kRestrict)) return false;
  const uint64_t common = region_of(m, a) & region_of(m, b);
  if (common == kWorkgroupRegion) return is_block(m, pointee_of(m, a)) && is_block(m, pointee_of(m, b));
  return (common & (kBufferRegion | kOtherRegion)) != 0;
}

// Two elements of an array of descriptors may be one buffer.
bool is_descriptor_array(const Module& m, Value root) {
  return m.op(root) == OpVariable && m.features.logical && region_of(m, root) == kBufferRegion &&
         !is_struct(m, pointee_of(m, root));
}

// With physical addressing, an index past the end of one array reaches into its neighbours.
bool stays_within(const Module& m, const DerefPath& path) {
  return path.steps.empty() || is_direct(m, path.steps.back());
}

template <class Visit>
bool visit_accesses(const Module& m, Value pointer, Visit& visit) {
  for (const Use use : m.uses(pointer)) {
    const Op op = m.op(use.user);
    if (is_child_deref(op)) {
      const Type parent = pointee_of(m, pointer);
      const bool is_known = is_aggregate(m, parent) || is_vector(m, parent) || is_matrix(m, parent);
      if (!is_known || !visit_accesses(m, use.user, visit)) return false;
    } else if (is_access(op) && (use.position == 0 || op == OpCopy) && is_plain_access(m, use.user, use.position)) {
      visit(VariableAccess{use.user, use.position});
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace

Access access_for_child(const Module& m, Access access, Value step) {
  if ((access.mask & MemoryAccessAlignedMask) == 0) return access;
  const uint32_t bits = access.alignment | offset_factor(m, step);
  return {access.mask, bits & (~bits + 1)};
}

std::optional<Access> access_for_parent(const Module& m, Access access, Value step) {
  access = access_for_child(m, access, step);  // an offset spoils alignment in the same way in both directions
  const uint32_t needed = m.facts(pointee_of(m, m.operand(step, 0))).widest_scalar;
  return is_address(m, m.type(step)) && access.alignment < needed ? std::nullopt : std::optional(access);
}

DerefPath::DerefPath(const Module& m, Value pointer) : root(pointer) {
  for (; is_child_deref(m.op(root)); root = m.operand(root, 0)) steps.push_back(root);
  std::reverse(steps.begin(), steps.end());
}

bool is_direct(const Module& m, Value pointer) {
  for (; is_child_deref(m.op(pointer)); pointer = m.operand(pointer, 0)) {
    if (m.op(pointer) == OpDerefStruct) continue;
    const int64_t index = step_index(m, pointer).value_or(-1);
    if (index < 0 || index >= element_count(m, pointee_of(m, m.operand(pointer, 0)))) return false;
  }
  return true;
}

bool is_out_of_bounds(const Module& m, Value pointer) {
  for (; is_child_deref(m.op(pointer)); pointer = m.operand(pointer, 0)) {
    if (m.op(pointer) != OpDerefArray) continue;
    const int64_t index = step_index(m, pointer).value_or(0);
    const uint32_t count = element_count(m, pointee_of(m, m.operand(pointer, 0)));
    if (index < 0 || (count != 0 && index >= count)) return true;
  }
  return false;
}

bool has_wildcard(const Module& m, Value pointer) {
  for (; is_child_deref(m.op(pointer)); pointer = m.operand(pointer, 0)) {
    if (m.op(pointer) == OpDerefWildcard) return true;
  }
  return false;
}

Alias alias(const Module& m, const DerefPath& a, const DerefPath& b) {
  if (a.root != b.root) {
    if (m.op(a.root) == OpVariable && m.op(b.root) == OpVariable) {
      return variables_may_overlap(m, a.root, b.root) ? Alias::May : Alias::No;
    }
    return (region_of(m, a.root) & region_of(m, b.root)) != 0 ? Alias::May : Alias::No;
  }
  if (!m.features.logical && !(stays_within(m, a) && stays_within(m, b))) {
    return std::ranges::equal(a.steps, b.steps) ? Alias::Covers : Alias::May;
  }
  bool covers = true;
  for (uint32_t i = 0; i < a.steps.size(); ++i) {
    const Value x = a.steps[i];
    if (m.op(x) == OpDerefWildcard) continue;
    if (i >= b.steps.size()) return Alias::May;
    const Value y = b.steps[i];
    if (m.op(y) != OpDerefWildcard && m.literal(x, 1) == m.literal(y, 1)) continue;
    const auto first = step_index(m, x);
    const auto second = step_index(m, y);
    if (!first || !second) {
      covers = false;
    } else if (*first != *second) {
      if (i > 0 || !is_descriptor_array(m, a.root)) return Alias::No;
      covers = false;
    }
  }
  return covers ? Alias::Covers : Alias::May;
}

bool gather_accesses(const Module& m, Value root, VariableAccesses& accesses) {
  auto append = [&](VariableAccess access) { accesses.push_back(access); };
  return !is_volatile(m, root) && !m.has_flag(root, kPinned) && visit_accesses(m, root, append);
}

bool has_complex_use(const Module& m, Value root) {
  auto ignore = [](VariableAccess /*unused*/) {};
  return is_volatile(m, root) || m.has_flag(root, kPinned) || !visit_accesses(m, root, ignore);
}

void erase_unused_derefs(Module& m, Value pointer) {
  while (is_deref(m.op(pointer)) && !m.has_uses(pointer)) {
    const Value parent = m.operand(pointer, 0);
    m.erase(pointer);
    pointer = parent;
  }
}

void erase_access(Module& m, Value inst) {
  const Value pointer = m.operand(inst, 0);
  const Value source = m.op(inst) == OpCopy ? m.operand(inst, 1) : Value{};
  m.erase(inst);
  erase_unused_derefs(m, pointer);
  erase_unused_derefs(m, source);
}

void redirect_access(Module& m, VariableAccess access, Value pointer) {
  const Value old = access.pointer(m);
  m.set_operand(access.inst, access.side, pointer);
  erase_unused_derefs(m, old);
}

void reroot(Module& m, Use use, Value variable) {
  m.set_operand(use.user, use.position, variable);
  for (SmallVector<Value> pending{use.user}; !pending.empty();) {
    const Value deref = pending.pop_back();
    if (!is_child_deref(m.op(deref))) continue;
    m.set_type(deref, pointer_type(m, storage_of(m, variable), pointee_of(m, deref)));
    for (const Use inner : m.uses(deref)) pending.push_back(inner.user);
  }
}

void erase_variable(Module& m, Value variable) {
  while (m.has_uses(variable)) erase_variable(m, m.first_user(variable));
  m.erase(variable);
}

}  // namespace hone
