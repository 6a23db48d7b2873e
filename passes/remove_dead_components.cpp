#include "passes/remove_dead_components.h"

#include "ir/effects.h"
#include "passes/lanes.h"

namespace hone {
namespace {

constexpr uint32_t kMostLanes = 16;
constexpr uint32_t kMostUsers = 48;  // looked at for one vector

bool is_short_vector(const Module& m, Value v) {
  return is_vector(m, m.type(v)) && lane_count(m, m.type(v)) <= kMostLanes;
}

// An undefined divisor may trap, even in a lane that is not read.
bool is_lanewise(const Module& m, Value inst) {
  const Op op = m.op(inst);
  return op == OpPhi || op == OpVectorTimesScalar || (is_componentwise(op) && is_always_speculatable(op)) ||
         is_componentwise_glsl(glsl_op(m, inst));
}

// The lanes of an insert, construct or shuffle that come from the given lanes of operand `position`.
uint32_t lanes_fed(const Module& m, Value inst, uint32_t position, uint32_t lanes) {
  if (m.op(inst) == OpCompositeInsert) {
    const uint32_t inserted = 1U << (m.literal(inst, 2) % kMostLanes);
    return position == 0 ? inserted : lanes & ~inserted;
  }
  uint32_t offset = 0;
  for (uint32_t i = 0; i < position; ++i) offset += lane_count(m, m.type(m.operand(inst, i)));
  if (m.op(inst) == OpCompositeConstruct) return lanes << offset;
  uint32_t fed = 0;
  for (uint32_t i = 2; i < m.operand_count(inst); ++i) {
    const uint32_t lane = m.literal(inst, i) - offset;
    if (lane < kMostLanes && (lanes >> lane & 1U) != 0) fed |= 1U << (i - 2);
  }
  return fed;
}

// Follows some lanes of a vector forwards. Most are found to be read at the first use.
bool may_be_read(const Module& m, Value vector, uint32_t lanes) {
  struct Reach {
    Value vector;
    uint32_t lanes;
  };
  SmallVector<Reach, 16> reached{{vector, lanes}};
  uint32_t users = 0;
  for (uint32_t i = 0; i < reached.size(); ++i) {
    const Reach from = reached[i];
    for (const Use use : m.uses(from.vector)) {
      const Value user = use.user;
      if (++users > kMostUsers) return true;
      if (m.op(user) == OpCompositeExtract) {
        if ((from.lanes >> (m.literal(user, 1) % kMostLanes) & 1U) != 0) return true;
        continue;
      }
      const bool shuffles = is_lane_shuffling(m.op(user));
      if (!is_short_vector(m, user) || !(shuffles || is_lanewise(m, user))) return true;
      const uint32_t fed = shuffles ? lanes_fed(m, user, use.position, from.lanes) : from.lanes;
      const auto covers = [&](const Reach& seen) { return seen.vector == user && (fed & ~seen.lanes) == 0; };
      if (fed != 0 && std::ranges::none_of(reached, covers)) reached.push_back({user, fed});
    }
  }
  return false;
}

// Whether any of the operands of `inst` that are `part` may be read.
bool is_part_read(const Module& m, Value inst, Value part) {
  const uint32_t count = lane_count(m, m.type(part));
  if (count > kMostLanes) return true;
  uint32_t lanes = 0;
  for (const Use use : m.uses(part)) lanes |= lanes_fed(m, inst, use.position, (1U << count) - 1);
  return lanes != 0 && may_be_read(m, inst, lanes);
}

Changes trim(Module& m, Value inst) {
  if (m.op(inst) == OpCompositeInsert && !may_be_read(m, inst, lanes_fed(m, inst, 0, 1))) {
    replace_and_clean(m, inst, m.operand(inst, 1));
    return 1;
  }
  Changes changes = 0;
  for (uint32_t i = 0; i < m.operand_count(inst) && m.is_id(inst, i); ++i) {
    const Value part = m.operand(inst, i);
    if (!m.block_of(part) || !has_one_user(m, part) || is_part_read(m, inst, part)) continue;
    m.replace_uses(part, make_undef(m, m.type(part)));
    erase_if_dead(m, part);
    ++changes;
  }
  return changes;
}

}  // namespace

Changes remove_dead_components(Module& m, Func fn) {
  Changes changes = 0;
  for (const Block block : m.blocks(fn)) {
    for (const Value inst : m.insts(block)) {
      if (!is_lane_shuffling(m.op(inst)) || is_swizzle(m, inst) || !m.has_uses(inst)) continue;
      if (is_short_vector(m, inst) && is_plain_data(m, m.type(inst))) changes += trim(m, inst);
    }
  }
  return changes;
}

}  // namespace hone
