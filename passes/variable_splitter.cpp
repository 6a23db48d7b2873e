#include "passes/variable_splitter.h"

#include "ir/builder.h"
#include "passes/path_trie.h"

namespace hone {
namespace {

// One level of the variable's type on the way to a piece.
struct Level {
  Type type;
  uint32_t picked;  // kNone: the piece keeps this array level
};

Type piece_type(Module& m, std::span<const Level> levels) {
  const Level& level = levels.front();
  const Type inner = levels.size() > 1 ? piece_type(m, levels.subspan(1)) : element_type(m, level.type, level.picked);
  return level.picked == kNone ? array_type(m, inner, m.operand(level.type, 1)) : inner;
}

Value piece_initializer(Module& m, Value whole, std::span<const Level> levels) {
  if (levels.empty()) return whole;
  if (m.op(whole) != OpConstantComposite) return m.intern(m.op(whole), piece_type(m, levels), {});
  if (levels[0].picked != kNone) return piece_initializer(m, m.operand(whole, levels[0].picked), levels.subspan(1));
  Operands elements;
  for (uint32_t i = 0; i < m.operand_count(whole); ++i)
    elements.push_back(piece_initializer(m, m.operand(whole, i), levels.subspan(1)));
  return m.intern(OpConstantComposite, piece_type(m, levels), elements);
}

Value make_piece(Module& m, Func fn, Value variable, std::span<const Level> levels, DebugDeclares& declares) {
  std::string name = m.annotations.text(m.names(variable));
  DecorationSet decorations = m.decorations(variable);
  WordBuffer path;
  for (const auto [type, picked] : levels) {
    path.push_back(picked);
    if (is_struct(m, type) && m.decoration(type, DecorationRelaxedPrecision, picked)) {
      decorations = m.annotations.with(decorations, DecorationRelaxedPrecision);
    }
    if (name.empty() || picked == kNone) continue;
    const std::string member = is_struct(m, type) ? m.annotations.text(m.names(type), picked) : "";
    name += is_struct(m, type) ? '_' : '[';
    name += member.empty() ? std::to_string(picked) : member;
    if (!is_struct(m, type)) name += ']';
  }
  const Type type = piece_type(m, levels);
  if (!type_has(m, type, kHasPointer)) decorations = m.annotations.only(decorations, ~kAliasHint);
  const Value whole = initializer_of(m, variable);
  const Value piece =
      fn ? add_local(m, fn, type, decorations)
         : add_global(m, StorageClassPrivate, type, whole ? piece_initializer(m, whole, levels) : Value{}, decorations);
  m.set_names(piece, m.annotations.add_name(name));
  m.set_location(piece, m.location(variable));
  // Debug information has no way to name one member of every element.
  if (declares.describes(variable) && !path.contains(kNone)) declares.declare_piece(variable, piece, path);
  return piece;
}

bool is_plain_constant(const Module& m, Value v) {
  bool plain = is_constant(m, v) || is_undef(m, v);
  if (m.op(v) != OpConstantComposite) return plain;
  m.for_each_id(v, [&](Value part) { plain = plain && is_constant(m, part) && is_plain_constant(m, part); });
  return plain;
}

// What a piece's accesses claimed about the whole variable's alignment need not hold for the piece.
void forget_alignment(Module& m, VariableAccess access) {
  if (m.op(access.inst) == OpCopy) return m.set_literal(access.inst, 2 + 2 * access.side, 0);
  Operands operands = m.operands(access.inst);
  operands.truncate(m.op(access.inst) == OpLoad ? 1 : 2);
  m.rewrite(access.inst, m.op(access.inst), operands);
}

}  // namespace

bool gather_splittable(const Module& m, Value variable, VariableAccesses& accesses) {
  constexpr uint32_t kLargestInitializer = 1U << 16U;
  const Type type = pointee_of(m, variable);
  if (type_has(m, type, kHasUnknownLength | kStorageOnly) || m.has_trait(variable, ~(kRelaxed | kAliasHint)) ||
      m.has_flag(variable, kConstantTable)) {
    return false;
  }
  const Value initializer = initializer_of(m, variable);
  if (initializer && (leaf_count(m, type) > kLargestInitializer || !is_plain_constant(m, initializer))) return false;
  if (!gather_accesses(m, variable, accesses) || accesses.empty()) return false;
  // A kernel may walk from one row into the next.
  return m.features.logical ||
         std::ranges::all_of(accesses, [&](VariableAccess access) { return is_direct(m, access.pointer(m)); });
}

Changes drop_out_of_bounds(Module& m, VariableAccesses& accesses) {
  if (!m.features.logical) return 0;  // a kernel may mean to reach the neighbouring row
  Changes changes = 0;
  for (const VariableAccess access : accesses) {
    if (m.is_erased(access.inst) || !is_out_of_bounds(m, access.pointer(m))) continue;
    if (m.op(access.inst) == OpLoad) {
      if (!is_plain_data(m, m.type(access.inst))) continue;
      m.replace_uses(access.inst, make_undef(m, m.type(access.inst)));
    }
    erase_access(m, access.inst);
    ++changes;
  }
  const auto is_gone = [&](VariableAccess access) { return m.is_erased(access.inst); };
  accesses.truncate(
      static_cast<uint32_t>(std::remove_if(accesses.begin(), accesses.end(), is_gone) - accesses.begin()));
  return changes;
}

void expand_accesses(const Module& m, const VariableAccesses& accesses,
                     const std::function<void(Value, Instructions&)>& expand) {
  Instructions pending;
  for (const VariableAccess access : accesses) pending.push_back(access.inst);
  while (!pending.empty()) {
    const Value inst = pending.pop_back();
    if (is_access(m.op(inst))) expand(inst, pending);
  }
}

void split_variable(Module& m, Func fn, Value variable, DebugDeclares& declares, const PicksPiece& picks) {
  VariableAccesses accesses;
  gather_accesses(m, variable, accesses);
  std::ranges::sort(accesses, {}, [](VariableAccess access) { return std::pair(access.inst.index, access.side); });
  PathTrie<Value> pieces;
  for (const VariableAccess access : accesses) {
    const DerefPath path(m, access.pointer(m));
    SmallVector<Level> levels;
    uint32_t depth = 0;
    uint32_t node = pieces.kRoot;
    for (uint32_t i = 0; i < path.steps.size(); ++i) {
      const Value step = path.steps[i];
      levels.push_back({pointee_of(m, m.operand(step, 0)), kNone});
      if (!picks(i, step)) continue;
      levels.back().picked = static_cast<uint32_t>(step_index(m, step).value_or(0));
      node = pieces.child(node, levels.back().picked);
      depth = i + 1;
    }
    if (!pieces[node]) pieces[node] = make_piece(m, fn, variable, std::span(levels.data(), depth), declares);

    Builder b(m, access.inst);
    Value pointer = pieces[node];
    for (uint32_t i = 0; i < path.steps.size(); ++i) {
      if (levels[i].picked == kNone) pointer = b.deref_like(pointer, path.steps[i]);
    }
    redirect_access(m, access, pointer);
    if (access_of(m, access.inst, access.side).alignment != 0) forget_alignment(m, access);
  }
  erase_variable(m, variable);
}

Changes for_each_splittable(Module& m, Func fn, const PassOptions& options,
                            const std::function<bool(Value, DebugDeclares&)>& split) {
  SmallVector<Value> variables;
  for (const Value v : fn ? m.locals(fn) : m.globals) {
    if (!is_local(m, v) && !is_private(m, v)) continue;
    if (options.widest_split != 0 && element_count(m, pointee_of(m, v)) > options.widest_split) continue;
    if (is_aggregate(m, pointee_of(m, v)) || is_matrix(m, pointee_of(m, v))) variables.push_back(v);
  }
  if (variables.empty()) return 0;
  DebugDeclares declares(m, fn);
  return static_cast<Changes>(
      std::ranges::count_if(variables, [&](Value variable) { return split(variable, declares); }));
}

}  // namespace hone
