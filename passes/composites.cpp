#include "passes/composites.h"

#include "ir/cfg_edit.h"
#include "ir/expand.h"
#include "passes/lanes.h"

namespace hone {
namespace {

constexpr int kLongestChain = 32;
constexpr uint32_t kMostPartsRebuilt = 16;

using Path = SmallVector<uint32_t>;

Path path_of(const Module& m, Value inst, uint32_t from) {
  Path path;
  for (uint32_t i = from; i < m.operand_count(inst); ++i) path.push_back(m.literal(inst, i));
  return path;
}

Value emit_extract(Module& m, Builder& b, Value whole, Words path) {
  if (path.empty()) return whole;
  Operands operands{whole};
  for (const uint32_t index : path) operands.push_back(lit(index));
  return b.emit(OpCompositeExtract, type_at(m, m.type(whole), path), operands);
}

Value emit_insert(Module& m, Builder& b, Value part, Value whole, Words path) {
  if (path.empty()) return part;
  Operands operands{part, whole};
  for (const uint32_t index : path) operands.push_back(lit(index));
  return b.emit(OpCompositeInsert, m.type(whole), operands);
}

// A phi or select of aggregates that is only ever taken apart is better as one for each part.
bool should_split(const Module& m, Value choice) {
  const bool is_phi = m.op(choice) == OpPhi;
  if (is_phi && (is_loop_header(m, m.block_of(choice)) || !m.features.structured)) return false;
  uint32_t opaque_inputs = 0;
  for (uint32_t i = is_phi ? 0 : 1; i < m.operand_count(choice); i += is_phi ? 2 : 1) {
    const Value input = m.operand(choice, i);
    if (input == choice || (m.op(input) == OpPhi && !has_one_user(m, input))) return false;
    opaque_inputs += is_taken_apart_freely(m, input) ? 0 : 1;
  }
  for (const Use use : m.uses(choice)) {
    if (m.op(use.user) != OpCompositeExtract) return false;
  }
  // An input that needs an extract of its own is paid for by the construct that the other input no longer needs.
  return opaque_inputs == 0 || (opaque_inputs == 1 && m.has_one_use(choice));
}

Value split_choice(Module& m, Builder& b, Value choice, Words path) {
  Operands operands = m.operands(choice);
  const Type type = type_at(m, m.type(choice), path);
  if (m.op(choice) == OpSelect) {
    const Value if_true = emit_extract(m, b, operands[1].value(), path);
    return b.select(operands[0].value(), if_true, emit_extract(m, b, operands[2].value(), path));
  }
  for (uint32_t i = 0; i < operands.size(); i += 2) {
    Builder at_end(m, m.terminator(Block(operands[i + 1].value())));
    operands[i] = emit_extract(m, at_end, operands[i].value(), path);
  }
  const Value phi = add_phi(m, m.block_of(choice), type, operands);
  m.set_decorations(phi, m.decorations(choice));
  return phi;
}

// Moves one step nearer to where the part at `path` of `whole` comes from. False if there is no such step.
bool look_through(Module& m, Value& whole, Path& path) {
  const Op op = m.op(whole);
  const auto descend = [&](Value part, uint32_t steps) {
    whole = part;
    std::shift_left(path.begin(), path.end(), steps);
    path.truncate(path.size() - steps);
    return true;
  };
  if (const Value constant = constant_element(m, whole, path[0])) return descend(constant, 1);
  if (path[0] >= element_count(m, m.type(whole))) return false;
  if (is_vector(m, m.type(whole))) {
    if (!is_lane_shuffling(op)) return false;
    const Lane lane = trace_lane(m, whole, path[0]);
    if (lane.scalar) return descend(lane.scalar, 1);
    whole = lane.vector;
    path[0] = lane.index;
    return true;
  }
  if (op == OpCompositeConstruct) return descend(m.operand(whole, path[0]), 1);
  if (op == OpCopyLogical) return descend(m.operand(whole, 0), 0);
  if (op != OpCompositeInsert) return false;
  const Path written = path_of(m, whole, 2);
  const auto [in_written, in_path] = std::ranges::mismatch(written, path);
  if (in_written == written.end()) return descend(m.operand(whole, 0), written.size());
  return in_path != path.end() && descend(m.operand(whole, 1), 0);
}

Value fold_extract(Module& m, Value inst) {
  Value whole = m.operand(inst, 0);
  const Op op = m.op(whole);
  if (!is_lane_shuffling(op) && !is_constant(m, whole) && op != OpUndef && op != OpCopyLogical &&
      op != OpCompositeExtract && op != OpPhi && op != OpSelect)
    return {};
  if (!is_plain_data(m, m.type(inst)) && op != OpCompositeConstruct) return {};
  Builder b(m, inst);
  Path path = path_of(m, inst, 1);
  if ((op == OpPhi || op == OpSelect) && !is_vector(m, m.type(whole))) {
    const bool is_possible = op == OpPhi || Builder::can_select(m, m.type(inst));
    return is_possible && should_split(m, whole) ? split_choice(m, b, whole, path) : Value{};
  }
  if (op == OpCompositeExtract && (m.has_one_use(whole) || !is_vector(m, m.type(whole)))) {
    Path longer = path_of(m, whole, 1);
    longer.append(path);
    return emit_extract(m, b, m.operand(whole, 0), longer);
  }
  int steps = 0;
  while (!path.empty() && steps < kLongestChain && look_through(m, whole, path)) ++steps;
  if (steps == 0) return {};
  // Past a logical copy, the part may still need converting; that must not just move the copy.
  if (type_at(m, m.type(whole), path) != m.type(inst) && op == OpCopyLogical && !m.has_one_use(m.operand(inst, 0)))
    return {};
  return b.copy_logical(emit_extract(m, b, whole, path), m.type(inst));
}

Value construct_if_all_inserted(Module& m, Builder& b, Value insert) {
  const Type type = m.type(insert);
  Operands parts;
  for (uint32_t i = 0; i < element_count(m, type); ++i) parts.push_back(Value{});
  for (int i = 0; i < kLongestChain && m.op(insert) == OpCompositeInsert && m.operand_count(insert) == 3; ++i) {
    const uint32_t index = m.literal(insert, 2);
    if (index < parts.size() && !parts[index].value()) parts[index] = m.operand(insert, 0);
    insert = m.operand(insert, 1);
  }
  return parts.contains(Value{}) ? Value{} : b.construct(type, parts);
}

Value fold_aggregate_insert(Module& m, Value inst) {
  const Value part = m.operand(inst, 0);
  const Value whole = m.operand(inst, 1);
  const Path path = path_of(m, inst, 2);
  if (is_undef(m, part)) return whole;
  if (m.op(part) == OpCompositeExtract && m.operand(part, 0) == whole && std::ranges::equal(path_of(m, part, 1), path))
    return whole;
  Builder b(m, inst);
  if (m.op(whole) == OpCompositeInsert && std::ranges::equal(path_of(m, whole, 2), path)) {
    return emit_insert(m, b, part, m.operand(whole, 1), path);
  }
  const uint32_t count = element_count(m, m.type(whole));
  if (count > kMostPartsRebuilt || path[0] >= count) return {};
  if (const Value built = construct_if_all_inserted(m, b, inst)) return built;
  if (!is_taken_apart_freely(m, whole)) return {};
  if (m.op(whole) == OpCompositeConstruct ? !m.has_one_use(whole) : type_has(m, m.type(whole), kHasPointer)) return {};
  Operands parts;
  for (uint32_t i = 0; i < count; ++i) parts.push_back(b.extract(whole, i));
  parts[path[0]] = emit_insert(m, b, part, parts[path[0]].value(), Words(path).subspan(1));
  return b.construct(m.type(inst), parts);
}

// Scalars taken one by one from a column or member vector are made lanes of it, so that a shuffle can take them.
void expose_inner_vectors(Module& m, Value construct) {
  const auto is_deep = [&](Value part) {
    if (m.op(part) != OpCompositeExtract || m.operand_count(part) < 3 || !has_one_user(m, part)) return false;
    const Path path = path_of(m, part, 1);
    return is_vector(m, type_at(m, m.type(m.operand(part, 0)), Words(path).first(path.size() - 1)));
  };
  const auto prefix = [&](Value part) {
    Operands operands = m.operands(part);
    operands.pop_back();
    return operands;
  };
  for (uint32_t i = 0; i + 1 < m.operand_count(construct); ++i) {
    const Value first = m.operand(construct, i);
    if (!is_deep(first)) continue;
    const Operands outer = prefix(first);
    SmallVector<Value, 4> parts{first};
    for (uint32_t k = i + 1; k < m.operand_count(construct); ++k) {
      const Value part = m.operand(construct, k);
      if (is_deep(part) && !parts.contains(part) && std::ranges::equal(prefix(part), outer)) parts.push_back(part);
    }
    if (parts.size() < std::min(3U, m.operand_count(construct))) continue;
    Builder b(m, construct);
    const Path path = path_of(m, first, 1);
    const Value vector = emit_extract(m, b, outer[0].value(), Words(path).first(path.size() - 1));
    for (const Value part : parts) {
      m.rewrite(part, OpCompositeExtract, {vector, lit(m.literal(part, m.operand_count(part) - 1))});
      m.place(part, construct);
    }
  }
}

// The instructions that would go with `inst`. Sets `is_chained` if it is made from other lane shuffling.
uint32_t owned_cost(const Module& m, Value inst, bool& is_chained, int depth = 0) {
  uint32_t cost = 1;
  SmallVector<Value, 4> seen;
  m.for_each_id(inst, [&](Value operand) {
    if (seen.contains(operand)) return;
    seen.push_back(operand);
    const bool is_link = is_lane_shuffling(m.op(operand));
    const bool is_lane = !is_link && lane_of_scalar(m, operand).vector;
    is_chained |= is_link;
    if ((is_link || is_lane) && depth < 8 && has_one_user(m, operand))
      cost += is_link ? owned_cost(m, operand, is_chained, depth + 1) : 1;
  });
  return cost;
}

bool has_parts_from_lanes(const Module& m, Value inst) {
  uint32_t count = 0;
  m.for_each_id(inst, [&](Value part) { count += lane_of_scalar(m, part).vector ? 1 : 0; });
  return count != 0;
}

// The usual case: a swizzle that changes something, or a construct of computed values.
bool is_plainly_minimal(const Module& m, Value inst) {
  bool has_computed = false;
  bool has_lanes = false;
  m.for_each_id(inst, [&](Value part) {
    const Op op = m.op(part);
    has_lanes |= is_lane_shuffling(op) || (op == OpCompositeExtract && !is_vector(m, m.type(part))) || op == OpUndef;
    has_computed |= !is_constant(m, part);
  });
  if (has_lanes || !has_computed || m.operand_count(inst) == 1) return false;
  return m.op(inst) != OpVectorShuffle || (is_swizzle(m, inst) && m.type(inst) != m.type(m.operand(inst, 0)));
}

Value fold_vector(Module& m, Value inst) {
  if (is_plainly_minimal(m, inst)) return {};
  const Type type = m.type(inst);
  if (m.op(inst) == OpCompositeInsert && m.literal(inst, 2) >= lane_count(m, type)) return {};
  if (m.op(inst) == OpCompositeConstruct) expose_inner_vectors(m, inst);
  bool is_chained = false;
  const uint32_t cost = owned_cost(m, inst, is_chained);
  Builder b(m, inst);
  for (const bool owned_only : {false, true}) {
    Lanes lanes;
    for (uint32_t i = 0; i < lane_count(m, type); ++i) lanes.push_back(trace_lane(m, inst, i, owned_only));
    const LanePlan plan(m, type, lanes);
    // Going past what others use too is safe only if one instruction results: nothing is kept alive for it.
    const bool is_single = plan.cost() <= 1;
    if (plan.cost() < cost && (is_single || owned_only || !is_chained)) return plan.build(b);
    // An equal cost is a gain if it lets go of something shared, which may then die.
    if (is_single && !owned_only && (is_chained || has_parts_from_lanes(m, inst))) {
      const Value result = plan.build(b);
      bool is_still_chained = false;
      owned_cost(m, result, is_still_chained);
      if (!is_still_chained && (is_chained || m.op(result) == OpVectorShuffle)) return result;
      m.erase(result);
    }
    if (!is_chained) break;
  }
  return {};
}

Value fold_copy_logical(Module& m, Value inst) {
  const Value source = m.operand(inst, 0);
  const Type type = m.type(inst);
  Builder b(m, inst);
  if (m.op(source) == OpCopyLogical || m.type(source) == type) return b.copy_logical(source, type);
  if (!is_plain_data(m, type) || type_has(m, type, kHasUnknownLength)) return {};
  if (m.version < kSpirv14) return convert_by_parts(m, b, source, type);
  if (m.op(source) == OpUndef || m.op(source) == OpConstantNull) return m.intern(m.op(source), type, {});
  if (m.op(source) != OpConstantComposite && (m.op(source) != OpCompositeConstruct || !m.has_one_use(source)))
    return {};
  Operands parts;
  for (uint32_t i = 0; i < m.operand_count(source); ++i) {
    const Value part = m.operand(source, i);
    if (m.type(part) != element_type(m, type, i) && !is_taken_apart_freely(m, part)) return {};
    parts.push_back(part);
  }
  for (uint32_t i = 0; i < parts.size(); ++i) parts[i] = b.copy_logical(parts[i].value(), element_type(m, type, i));
  return b.construct(type, parts);
}

// A matrix whose rows are at hand is smaller as their transpose, which a product can often do without.
Value rebuild_by_transpose(Module& m, Builder& b, Value matrix) {
  const uint32_t columns = m.operand_count(matrix);
  const Type column_type = element_type(m, m.type(matrix));
  uint32_t cost = 0;
  for (uint32_t i = 0; i < columns; ++i) {
    const Value column = m.operand(matrix, i);
    bool is_chained = false;
    if (!is_lane_shuffling(m.op(column))) return {};
    cost += has_one_user(m, column) ? owned_cost(m, column, is_chained) : 0;
  }
  const Type row_type = vector_type(m, lane_type(m, column_type), columns);
  std::vector<LanePlan> plans;
  uint32_t new_cost = 1;
  for (uint32_t row = 0; row < lane_count(m, column_type); ++row) {
    Lanes lanes;
    for (uint32_t i = 0; i < columns; ++i) lanes.push_back(trace_lane(m, m.operand(matrix, i), row));
    const Value source = trace_lane(m, m.operand(matrix, 0), row).vector;
    if (!source || std::ranges::count(lanes, source, &Lane::vector) != columns) return {};
    new_cost += plans.emplace_back(m, row_type, lanes).cost();
  }
  if (new_cost >= cost) return {};
  Operands rows;
  for (const LanePlan& plan : plans) rows.push_back(plan.build(b));
  return b.emit(OpTranspose, m.type(matrix),
                {b.construct(Type(m.intern(OpTypeMatrix, {}, {row_type, lit(rows.size())})), rows)});
}

// An aggregate that is mostly another one is that one with an insert.
Value rebuild_by_insert(Module& m, Builder& b, Value construct) {
  Value source;
  uint32_t differing = kNone;
  uint32_t freed = 0;
  for (uint32_t i = 0; i < m.operand_count(construct); ++i) {
    const Value part = m.operand(construct, i);
    const bool is_kept = m.op(part) == OpCompositeExtract && m.operand_count(part) == 2 && m.literal(part, 1) == i &&
                         m.type(m.operand(part, 0)) == m.type(construct) && (!source || m.operand(part, 0) == source);
    if (!is_kept && differing != kNone) return {};
    if (is_kept) source = m.operand(part, 0);
    if (!is_kept) differing = i;
    freed += is_kept && m.has_one_use(part) ? 1 : 0;
  }
  return freed > 0 && differing != kNone
             ? emit_insert(m, b, m.operand(construct, differing), source, std::span(&differing, 1))
             : Value{};
}

}  // namespace

Value reassemble(Module& m, Builder& b, Type type, OperandSpan parts, bool may_convert) {
  Operands outer;
  for (uint32_t i = 0; i < parts.size(); ++i) {
    Value part = parts[i].value();
    if (m.op(part) == OpCopyLogical) part = m.operand(part, 0);
    if (m.op(part) != OpCompositeExtract) return {};
    Operands operands = m.operands(part);
    if (operands.pop_back().word != i || (i > 0 && !std::ranges::equal(operands, outer))) return {};
    outer = operands;
  }
  if (parts.empty()) return {};
  Path path;
  for (const Operand index : OperandSpan(outer).subspan(1)) path.push_back(index.word);
  const Type found = type_at(m, m.type(outer[0].value()), path);
  if (may_convert ? !match_logically(m, found, type) : found != type) return {};
  return b.copy_logical(emit_extract(m, b, outer[0].value(), path), type);
}

Value fold_composite(Module& m, Value inst) {
  const Op op = m.op(inst);
  if (op == OpCompositeExtract) return fold_extract(m, inst);
  if (op == OpCopyLogical) return fold_copy_logical(m, inst);
  const Type type = m.type(inst);
  if (!is_plain_data(m, type) || element_count(m, type) == 0) return {};
  if (is_vector(m, type)) return type_has(m, type, kHasPointer) ? Value{} : fold_vector(m, inst);
  if (op == OpCompositeInsert) return fold_aggregate_insert(m, inst);
  const Operands parts = m.operands(inst);
  if (const Value constant = make_composite(m, type, parts)) return constant;
  Builder b(m, inst);
  const Value whole = reassemble(m, b, type, parts, m.version >= kSpirv14);
  if (whole) return whole;
  const Value transposed = is_matrix(m, type) ? rebuild_by_transpose(m, b, inst) : Value{};
  return transposed ? transposed : rebuild_by_insert(m, b, inst);
}

}  // namespace hone
