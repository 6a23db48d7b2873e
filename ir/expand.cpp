#include "ir/expand.h"

namespace hone {
namespace {

// One side of a copy, with its wildcard number `which` replaced by element `i`.
Value at_element(Builder& b, const Module& m, const DerefPath& path, uint32_t at, uint32_t i) {
  Value pointer = b.deref_child(m.operand(path.steps[at], 0), i);
  while (++at < path.steps.size()) pointer = b.deref_like(pointer, path.steps[at]);
  return pointer;
}

uint32_t find_wildcard(const Module& m, const DerefPath& path, uint32_t which) {
  uint32_t at = 0;
  while (m.op(path.steps[at]) != OpDerefWildcard || which-- != 0) ++at;
  return at;
}

// Moves both sides of a copy up to their parents.
void widen_copy(Module& m, Value copy) {
  for (uint32_t side = 0; side < 2; ++side) {
    const Value step = m.operand(copy, side);
    const Access access = access_of(m, copy, side);
    m.set_literal(copy, 3 + 2 * side, access_for_parent(m, access, step).value_or(access).alignment);
    redirect_access(m, {copy, side}, m.operand(step, 0));
  }
}

bool same_pointer(const Module& m, Value a, Value b) {
  while (a != b) {
    if (m.op(a) != m.op(b) || !is_child_deref(m.op(a))) return false;
    if (m.op(a) != OpDerefWildcard && m.literal(a, 1) != m.literal(b, 1)) return false;
    a = m.operand(a, 0);
    b = m.operand(b, 0);
  }
  return true;
}

// Whether the last copies of `run` are those of all the members of one struct, in order; if so, how many they are.
uint32_t completed_struct(const Module& m, const Instructions& run) {
  const Value last = run.back();
  if (m.op(m.operand(last, 0)) != OpDerefStruct || m.op(m.operand(last, 1)) != OpDerefStruct) return 0;
  const Value parents[] = {m.operand(m.operand(last, 0), 0), m.operand(m.operand(last, 1), 0)};
  const uint32_t count = m.literal(m.operand(last, 0), 1) + 1;
  if (count != element_count(m, pointee_of(m, parents[0])) || count > run.size()) return 0;
  for (uint32_t i = 0; i < count; ++i) {
    const Value copy = run[run.size() - count + i];
    for (uint32_t side = 0; side < 2; ++side) {
      const Value step = m.operand(copy, side);
      if (m.op(step) != OpDerefStruct || m.literal(step, 1) != i ||
          !same_pointer(m, m.operand(step, 0), parents[side]) ||
          access_of(m, copy, side).mask != access_of(m, last, side).mask ||
          (i == 0 && !access_for_parent(m, access_of(m, copy, side), step))) {
        return 0;
      }
    }
  }
  // Memory that only this invocation sees is either the same object or apart from the other side.
  if (!is_own_memory(m, parents[0]) && !is_own_memory(m, parents[1])) return 0;
  return match_logically(m, pointee_of(m, parents[0]), pointee_of(m, parents[1])) ? count : 0;
}

}  // namespace

void expand_wildcard(Module& m, Value copy, uint32_t which, Instructions& parts) {
  Builder b(m, copy);
  const DerefPath target(m, m.operand(copy, 0));
  const DerefPath source(m, m.operand(copy, 1));
  const uint32_t target_at = find_wildcard(m, target, which);
  const uint32_t source_at = find_wildcard(m, source, which);
  const uint32_t count = element_count(m, pointee_of(m, m.operand(target.steps[target_at], 0)));
  for (uint32_t i = 0; i < count; ++i) {
    const Value to = at_element(b, m, target, target_at, i);
    parts.push_back(b.copy(to, at_element(b, m, source, source_at, i), access_of(m, copy, 0), access_of(m, copy, 1)));
  }
  erase_access(m, copy);
}

void split_copy(Module& m, Value copy, Instructions& parts) {
  Builder b(m, copy);
  const Type type = pointee_of(m, m.operand(copy, 0));
  for (uint32_t i = 0; i < (is_struct(m, type) ? element_count(m, type) : 1); ++i) {
    const auto child = [&](Value parent) {
      return is_struct(m, type) ? b.deref_child(parent, i) : b.deref_wildcard(parent);
    };
    const Value target = child(m.operand(copy, 0));
    const Value source = child(m.operand(copy, 1));
    parts.push_back(b.copy(target, source, access_for_child(m, access_of(m, copy, 0), target),
                           access_for_child(m, access_of(m, copy, 1), source)));
  }
  m.erase(copy);
}

void expand_access(Module& m, Value inst, Instructions& parts) {
  const Op op = m.op(inst);
  const Value pointer = m.operand(inst, 0);
  if (op == OpCopy) return has_wildcard(m, pointer) ? expand_wildcard(m, inst, 0, parts) : split_copy(m, inst, parts);
  Builder b(m, inst);
  Operands loaded;
  for (uint32_t i = 0; i < element_count(m, pointee_of(m, pointer)); ++i) {
    const Value child = b.deref_child(pointer, i);
    const Access access = access_for_child(m, access_of(m, inst), child);
    if (op == OpLoad) {
      parts.push_back(b.load(child, access));
      m.set_decorations(parts.back(), m.annotations.only(m.decorations(inst), kRelaxed | kNonUniform));
      loaded.push_back(parts.back());
    } else {
      parts.push_back(b.store(child, b.extract(m.operand(inst, 1), i), access));
    }
  }
  if (op == OpLoad) {
    m.rewrite(inst, OpCompositeConstruct, loaded);
  } else {
    m.erase(inst);
  }
}

bool can_trim_wildcards(const Module& m, Value target, Value source) {
  return m.op(target) == OpDerefWildcard && m.op(source) == OpDerefWildcard &&
         match_logically(m, pointee_of(m, m.operand(target, 0)), pointee_of(m, m.operand(source, 0)));
}

void trim_wildcards(Module& m, Value copy) {
  while (can_trim_wildcards(m, m.operand(copy, 0), m.operand(copy, 1))) widen_copy(m, copy);
}

void lower_copy(Module& m, Value copy) {
  trim_wildcards(m, copy);
  if (has_wildcard(m, m.operand(copy, 0))) {
    Instructions parts;
    expand_wildcard(m, copy, 0, parts);
    for (const Value part : parts) lower_copy(m, part);
    return;
  }
  // An aggregate of narrow types without their capability can be copied, but not loaded.
  const Type type = pointee_of(m, m.operand(copy, 0));
  if (is_aggregate(m, type) && type_has(m, type, kStorageOnly) && type == pointee_of(m, m.operand(copy, 1)) &&
      access_of(m, copy, 0).mask == 0 && access_of(m, copy, 1).mask == 0) {
    return m.rewrite(copy, OpCopyMemory, {m.operand(copy, 0), m.operand(copy, 1)});
  }
  Builder b(m, copy);
  const Value value = b.load(m.operand(copy, 1), access_of(m, copy, 1));
  b.store(m.operand(copy, 0), b.copy_logical(value, type), access_of(m, copy, 0));
  m.erase(copy);
}

uint64_t leaves_accessed(const Module& m, Value pointer) {
  uint64_t leaves = leaf_count(m, pointee_of(m, pointer));
  for (; is_child_deref(m.op(pointer)); pointer = m.operand(pointer, 0)) {
    const Type parent = pointee_of(m, m.operand(pointer, 0));
    if (m.op(pointer) == OpDerefWildcard && is_array(m, parent)) {
      leaves = std::min<uint64_t>(leaves * element_count(m, parent), kNone);
    }
  }
  return leaves;
}

Value convert_by_parts(Module& m, Builder& b, Value value, Type type) {
  if (m.type(value) == type) return value;
  Operands parts;
  for (uint32_t i = 0; i < element_count(m, type); ++i) {
    parts.push_back(convert_by_parts(m, b, b.extract(value, i), element_type(m, type, i)));
  }
  return b.construct(type, parts);
}

void lower_integer_step(Module& m, Value step) {
  Builder b(m, step);
  const Value index = m.operand(step, 1);
  const Type wide = m.type(index);
  const uint32_t stride = m.literal(step, 2);
  Value offset = index;
  if (const auto constant = constant_bits(m, index)) {
    offset = make_constant(m, wide, *constant * stride);
  } else if (stride != 1) {
    offset = b.emit(OpIMul, wide, {index, make_constant(m, wide, stride)});
  }
  const Type address = int_type(m, 64, false);
  const Value base = b.emit(OpConvertPtrToU, address, {m.operand(step, 0)});
  m.rewrite(step, OpConvertUToPtr, {b.emit(OpIAdd, address, {base, offset})});
}

uint32_t lower_copies(Module& m, Block block) {
  Instructions run;
  uint32_t lowered = 0;
  for (const Value inst : m.insts(block)) {
    if (m.op(inst) == OpCopy) {
      run.push_back(inst);
      trim_wildcards(m, inst);
      while (const uint32_t count = completed_struct(m, run)) {
        for (uint32_t i = 1; i < count; ++i) erase_access(m, run.pop_back());
        widen_copy(m, run.back());
        trim_wildcards(m, run.back());
      }
    } else if (!is_deref(m.op(inst)) && !is_debug_record(m.op(inst))) {
      for (const Value copy : run) lower_copy(m, copy);
      lowered += run.size();
      run.clear();
    }
  }
  return lowered;
}

}  // namespace hone
