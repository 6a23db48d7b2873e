#include "passes/hlsl_fixups.h"

#include <spirv/unified1/GLSL.std.450.h>

#include "ir/builder.h"
#include "ir/cfg.h"
#include "ir/effects.h"
#include "ir/value_map.h"

namespace hone {
namespace {

// Stands for "where this image lies" between detach_texel_pointers() and name_resources_directly(). Shaders never have
// this cast, and passes take it for plain arithmetic.
constexpr Op kOpPlaceOfImage = OpGenericCastToPtr;

template <class Rewrite>
Changes rewrite_each(Module& m, Func fn, Rewrite&& rewrite) {
  Changes changes = 0;
  for (const Block block : cfg_of(m, fn).blocks()) {
    for (const Value inst : m.insts(block)) changes += rewrite(inst) ? 1 : 0;
  }
  return changes;
}

bool retype(Module& m, Value inst) {
  const Op op = m.op(inst);
  if (op != OpLoad && op != OpStore && op != OpCopyObject && !is_child_deref(op)) return false;
  const Value pointer = m.operand(inst, 0);
  if (m.op(m.type(pointer)) != OpTypePointer) return false;
  const Type pointee = pointee_of(m, pointer);
  if (op == OpCopyObject) {
    m.replace(inst, pointer);
  } else if (is_child_deref(op)) {
    const Type part = element_type(m, pointee, op == OpDerefStruct ? m.literal(inst, 1) : 0);
    if (pointee_of(m, inst) == part && storage_of(m, inst) == storage_of(m, pointer)) return false;
    m.set_type(inst, pointer_type(m, storage_of(m, pointer), part));
  } else {
    const Value value = op == OpLoad ? inst : m.operand(inst, 1);
    const Type given = m.type(value);
    if (given == pointee || !match_logically(m, given, pointee)) return false;
    Builder b(m, inst);
    if (op == OpStore) m.set_operand(inst, 1, b.copy_logical(value, pointee));
    if (op == OpLoad) m.replace(inst, b.copy_logical(b.load(pointer, access_of(m, inst)), given));
  }
  return true;
}

bool never_changes(const Module& m, Value load) {
  return m.op(load) == OpLoad && region_of(m, root_of(m, m.operand(load, 0))) == 0;
}

// Where the value lies in memory that never changes, if it is a load or a part of one. Derefs go before `anchor`.
Value place_of(Module& m, Value value, Value anchor) {
  if (never_changes(m, value)) return m.operand(value, 0);
  Value pointer = m.op(value) == OpCompositeExtract ? place_of(m, m.operand(value, 0), anchor) : Value{};
  for (uint32_t i = 1; pointer && i < m.operand_count(value); ++i)
    pointer = Builder(m, anchor).deref_child(pointer, m.literal(value, i));
  return pointer;
}

bool resolve_choice(Module& m, Value choice) {
  const SmallVector<Value> sources = resources_behind(m, choice);
  if (sources.empty()) return false;
  const bool is_loaded = !is_pointer(m, m.type(choice));
  const auto pointer_of = [&](Value source) { return is_loaded ? m.operand(source, 0) : source; };
  for (const Value source : sources) {
    if (is_loaded && !never_changes(m, source)) return false;
    const DerefPath path(m, pointer_of(source));
    const DerefPath first(m, pointer_of(sources[0]));
    const auto is_same_constant = [&](Value a, Value b) {
      return step_index(m, a) && step_index(m, a) == step_index(m, b);
    };
    if (m.op(path.root) != OpVariable || path.root != first.root ||
        !std::ranges::equal(path.steps, first.steps, is_same_constant))
      return false;
  }
  Builder b(m, m.op(choice) == OpPhi ? first_non_phi(m, m.block_of(choice)) : choice);
  const DerefPath path(m, pointer_of(sources[0]));
  Value pointer = path.root;
  for (const Value step : path.steps) pointer = b.deref_like(pointer, step);
  m.replace(choice, is_loaded ? b.load(pointer) : pointer);
  return true;
}

bool flatten_outer_levels(Module& m, Value variable) {
  const Type outer = pointee_of(m, variable);
  if (strip_arrays(m, outer) == outer || !is_array(m, element_type(m, outer))) return false;
  const Type inner = element_type(m, outer);
  const uint32_t row = element_count(m, inner);
  if (row == 0 || (is_array(m, outer) && element_count(m, outer) == 0)) return false;
  SmallVector<Value> elements;
  for (const Use use : m.uses(variable)) {
    if (m.op(use.user) != OpDerefArray) return false;
    for (const Use next : m.uses(use.user)) {
      if (m.op(next.user) != OpDerefArray ||
          bit_width(m, m.type(m.operand(next.user, 1))) != bit_width(m, m.type(m.operand(use.user, 1))))
        return false;
      elements.push_back(next.user);
    }
  }
  const Type element = element_type(m, inner);
  const Type flat = is_array(m, outer) ? array_type(m, element, make_index(m, row * element_count(m, outer)))
                                       : Type(m.intern(OpTypeRuntimeArray, {}, {element}));
  m.set_type(variable, pointer_type(m, storage_of(m, variable), flat));
  for (const Value deref : elements) {
    const Value parent = m.operand(deref, 0);
    const Type type = m.type(m.operand(parent, 1));
    Builder b(m, deref);
    Value index;
    if (step_index(m, parent) && step_index(m, deref)) {
      index = make_constant(
          m, type, static_cast<uint64_t>(step_index(m, parent).value_or(0) * row + step_index(m, deref).value_or(0)));
    } else {
      index = b.emit(OpIAdd, type,
                     {b.emit(OpIMul, type, {m.operand(parent, 1), make_constant(m, type, row)}), m.operand(deref, 1)});
    }
    if (m.has_trait(parent, kNonUniform))
      m.set_decorations(deref, m.annotations.with(m.decorations(deref), DecorationNonUniform));
    m.rewrite(deref, OpDerefArray, {variable, index});
    erase_unused_derefs(m, parent);
  }
  return true;
}

}  // namespace

Changes retype_pointers(Module& m, Func fn) {
  return rewrite_each(m, fn, [&](Value inst) { return retype(m, inst); });
}

SmallVector<Value> resources_behind(const Module& m, Value choice) {
  SmallVector<Value> sources;
  ValueSet seen(m);
  for (SmallVector<Value> pending{choice}; !pending.empty();) {
    const Value v = pending.pop_back();
    if (is_undef(m, v) || !seen.insert(v)) continue;
    if (m.op(v) == OpSelect) {
      pending.append(std::initializer_list<Value>{m.operand(v, 2), m.operand(v, 1)});
    } else if (m.op(v) == OpPhi) {
      for (uint32_t i = m.operand_count(v); i > 0; i -= 2) pending.push_back(m.operand(v, i - 2));
    } else {
      sources.push_back(v);
    }
  }
  return sources;
}

Changes detach_texel_pointers(Module& m, Func fn) {
  return rewrite_each(m, fn, [&](Value inst) {
    if (m.op(inst) != OpImageTexelPointer || !is_own_memory(m, m.operand(inst, 0))) return false;
    Builder b(m, inst);
    const Value image = b.load(m.operand(inst, 0));
    m.set_operand(inst, 0,
                  b.emit(kOpPlaceOfImage, pointer_type(m, StorageClassUniformConstant, m.type(image)), {image}));
    return true;
  });
}

Changes name_resources_directly(Module& m, Func fn) {
  return rewrite_each(m, fn, [&](Value inst) {
    if (!m.type(inst) || !type_has(m, m.type(inst), kHasHandle)) return false;
    if (m.op(inst) == OpPhi || m.op(inst) == OpSelect) return resolve_choice(m, inst);
    const bool wants_place = m.op(inst) == kOpPlaceOfImage;
    if (!wants_place && m.op(inst) != OpCompositeExtract) return false;
    const Value pointer = place_of(m, wants_place ? m.operand(inst, 0) : inst, inst);
    if (pointer) replace_and_clean(m, inst, wants_place ? pointer : Builder(m, inst).load(pointer));
    return static_cast<bool>(pointer);
  });
}

Changes interpolate_inputs_in_place(Module& m, Func fn) {
  return rewrite_each(m, fn, [&](Value inst) {
    if (glsl_op(m, inst) < GLSLstd450InterpolateAtCentroid || glsl_op(m, inst) > GLSLstd450InterpolateAtOffset)
      return false;
    const Value pointer = place_of(m, m.operand(inst, 2), inst);
    if (pointer) m.set_operand(inst, 2, pointer);
    return static_cast<bool>(pointer);
  });
}

Changes merge_interlocks(Module& m, Func fn) {
  if (!m.body(fn).is_entry_point) return 0;
  const Cfg& cfg = cfg_of(m, fn);
  SmallVector<Value> marks;
  SmallVector<Value> returns;
  bool is_nested = false;
  for (const Block block : cfg.blocks()) {
    for (const Value inst : m.insts(block)) {
      if (is_return(m.op(inst))) returns.push_back(inst);
      if (m.op(inst) != OpBeginInvocationInterlockEXT && m.op(inst) != OpEndInvocationInterlockEXT) continue;
      marks.push_back(inst);
      is_nested |= static_cast<bool>(cfg.scope(block));
    }
  }
  if (marks.size() <= 2 && !is_nested) return 0;
  for (const Value mark : marks) m.erase(mark);
  Builder(m, m.next(m.entry(fn))).emit(OpBeginInvocationInterlockEXT, {}, {});
  for (const Value last : returns) Builder(m, last).emit(OpEndInvocationInterlockEXT, {}, {});
  return marks.size();
}

void mend_descriptors(Module& m) {
  for (const Value v : m.globals) {
    if (m.op(v) != OpVariable || !m.decoration(v, DecorationBinding)) continue;
    const Type block = strip_arrays(m, pointee_of(m, v));
    if (is_block(m, block) && m.operand_count(block) == 1 && !m.decoration(block, DecorationOffset, 0)) {
      WordBuffer marks;
      marks.append(m.annotations.of(m.decorations(block)).words);
      append_annotation(marks, OpMemberDecorate, WordBuffer{0, DecorationOffset, 0});
      m.set_decorations(block, m.annotations.intern(marks));
    }
    while (flatten_outer_levels(m, v)) {
    }
  }
}

}  // namespace hone
