#include "passes/join_lanes.h"

#include <array>

#include "ir/effects.h"
#include "passes/lanes.h"

namespace hone {
namespace {

constexpr uint32_t kMostOpenGroups = 16;

// Lanes that nothing asked for are computed too, so the operation must be safe on any value.
bool can_widen(const Module& m, Value inst) {
  const Op op = m.op(inst);
  const bool is_lanewise =
      (is_componentwise(op) && op != OpSelect) || op == OpVectorTimesScalar || is_componentwise_glsl(glsl_op(m, inst));
  return is_lanewise && is_speculatable(effects_of(m, inst)) && is_scalar(m, lane_type(m, m.type(inst))) &&
         is_plain_data(m, m.type(inst)) && !m.has_trait(inst, ~(kRelaxed | kNoContraction));
}

uint32_t first_argument(const Module& m, Value inst) { return m.op(inst) == OpExtInst ? 2 : 0; }

// Scalar operations that differ only in which lane of the same vectors they take, and in their constants.
class LaneJoiner {
 public:
  explicit LaneJoiner(Module& m) : m_(m) {}

  Changes run(Block block) {
    groups_.clear();
    for (const Value inst : m_.insts(block)) {
      if (!is_scalar(m_, m_.type(inst))) continue;
      if (const std::optional<Member> member = describe(inst)) add(*member);
    }
    Changes changes = 0;
    for (const Group& group : groups_) changes += pays(group) ? join(group) : 0;
    return changes;
  }

 private:
  struct Member {
    Value inst;
    uint32_t lane = kNone, lanes = 0;
    std::array<Value, 3> sources{};  // a vector, a scalar that all share, or null for a constant
    bool is_swapped = false;
  };
  struct Group {
    Member first;
    std::array<Member, 4> by_lane{};
  };

  Value argument(const Member& member, uint32_t i) const {
    return m_.operand(member.inst, first_argument(m_, member.inst) + (member.is_swapped ? 1 - i : i));
  }
  uint32_t argument_count(Value inst) const { return m_.operand_count(inst) - first_argument(m_, inst); }

  std::optional<Member> describe(Value inst) const {
    bool has_lane = false;
    m_.for_each_id(inst, [&](Value operand) { has_lane |= m_.op(operand) == OpCompositeExtract; });
    if (!has_lane || !can_widen(m_, inst)) return std::nullopt;
    Member member{inst};
    member.is_swapped = is_commutative(m_.op(inst)) && !lane_of_scalar(m_, m_.operand(inst, 0)).vector;
    for (uint32_t i = 0; i < argument_count(inst); ++i) {
      const Value operand = argument(member, i);
      const Lane lane = lane_of_scalar(m_, operand);
      if (!is_plain_data(m_, m_.type(operand))) return std::nullopt;
      if (lane.vector && member.lanes == 0)
        member.lane = lane.index, member.lanes = lane_count(m_, m_.type(lane.vector));
      const bool is_in_step =
          lane.vector && lane.index == member.lane && lane_count(m_, m_.type(lane.vector)) == member.lanes;
      member.sources.at(i) = is_in_step ? lane.vector : is_constant(m_, operand) ? Value{} : operand;
    }
    return member.lane < member.lanes && member.lanes <= 4 ? std::optional(member) : std::nullopt;
  }

  void add(const Member& member) {
    for (size_t i = groups_.size(), seen = 0; i-- > 0 && seen < kMostOpenGroups; ++seen) {
      Group& group = groups_[i];
      const Value a = group.first.inst;
      const Value b = member.inst;
      bool is_alike = group.first.sources == member.sources && m_.op(a) == m_.op(b) &&
                      glsl_op(m_, a) == glsl_op(m_, b) && m_.type(a) == m_.type(b) &&
                      m_.decorations(a) == m_.decorations(b) && !group.by_lane[member.lane].inst;
      for (uint32_t k = 0; is_alike && k < argument_count(a); ++k)
        is_alike = m_.type(argument(group.first, k)) == m_.type(argument(member, k));
      if (!is_alike) continue;
      group.by_lane[member.lane] = member;
      return;
    }
    groups_.push_back({member});
    groups_.back().by_lane[member.lane] = member;
  }

  bool is_shared_scalar(const Group& group, uint32_t i) const {
    return group.first.sources[i] && !is_vector(m_, m_.type(group.first.sources[i]));
  }

  // Each scalar operation becomes an extract, so the gain is in the extracts that it no longer needs.
  bool pays(const Group& group) const {
    int gain = -1;
    uint32_t members = 0;
    for (uint32_t i = 0; i < argument_count(group.first.inst); ++i) {
      if (m_.is_erased(group.first.sources[i]) && group.first.sources[i]) return false;
      if (is_shared_scalar(group, i)) gain -= m_.op(group.first.inst) == OpFMul ? 0 : 1;
      if (!group.first.sources[i] || is_shared_scalar(group, i)) continue;
      for (const Member& member : group.by_lane) gain += member.inst && has_one_user(m_, argument(member, i)) ? 1 : 0;
    }
    for (const Member& member : group.by_lane) members += member.inst ? 1 : 0;
    return members > 1 && gain > 0;
  }

  Changes join(const Group& group) {
    const Value model = group.first.inst;
    const uint32_t lanes = group.first.lanes;
    Builder b(m_, model);
    Op op = m_.op(model);
    Operands operands = m_.operands(model);
    for (uint32_t i = 0; i < argument_count(model); ++i) {
      Value whole = group.first.sources[i];
      if (is_shared_scalar(group, i) && op == OpFMul) {
        op = OpVectorTimesScalar;
      } else if (!whole || is_shared_scalar(group, i)) {
        Operands parts;
        for (uint32_t lane = 0; lane < lanes; ++lane)
          parts.push_back(argument(group.by_lane[lane].inst ? group.by_lane[lane] : group.first, i));
        whole = b.construct(vector_type(m_, m_.type(argument(group.first, i)), lanes), parts);
      }
      operands[first_argument(m_, model) + i] = whole;
    }
    const Value joined = b.emit(op, vector_type(m_, m_.type(model), lanes), operands);
    m_.copy_attributes(model, joined);
    for (const Member& member : group.by_lane) {
      if (!member.inst) continue;
      const Operands old = m_.operands(member.inst, first_argument(m_, model));
      m_.rewrite(member.inst, OpCompositeExtract, {joined, lit(member.lane)});
      for (const Operand operand : old) {
        if (m_.op(operand.value()) == OpCompositeExtract && !m_.has_uses(operand.value())) m_.erase(operand.value());
      }
      m_.set_decorations(member.inst, m_.annotations.only(m_.decorations(member.inst), kRelaxed));
    }
    return 1;
  }

  Module& m_;
  std::vector<Group> groups_;
};

// `a.xyz * b.xyz` is `(a * b).xyz`.
bool swizzle_result(Module& m, Value inst) {
  Value model;
  uint32_t gain = m.has_uses(inst) && has_one_user(m, inst) && m.op(m.first_user(inst)) == OpVectorShuffle ? 1 : 0;
  Operands operands = m.operands(inst);
  const uint32_t end = m.op(inst) == OpVectorTimesScalar ? 1 : operands.size();
  for (uint32_t i = first_argument(m, inst); i < end; ++i) {
    const Value operand = operands[i].value();
    if (is_constant(m, operand)) continue;
    if (!is_swizzle(m, operand) || !is_plain_data(m, m.type(operand))) return false;
    const uint32_t lanes = lane_count(m, m.type(m.operand(operand, 0)));
    if (model && (lanes != lane_count(m, m.type(m.operand(model, 0))) ||
                  !std::ranges::equal(m.operands(operand, 2), m.operands(model, 2))))
      return false;
    gain += operand != model && has_one_user(m, operand) ? 1 : 0;
    model = operand;
  }
  if (gain < 2 || !can_widen(m, inst)) return false;
  const uint32_t lanes = lane_count(m, m.type(m.operand(model, 0)));
  const Operands picks = m.operands(model, 2);
  if (!std::ranges::all_of(picks,
                           [&](Operand pick) { return pick.word < lanes && std::ranges::count(picks, pick) == 1; }))
    return false;

  Builder b(m, inst);
  for (uint32_t i = first_argument(m, inst); i < end; ++i) {
    const Value operand = operands[i].value();
    if (is_swizzle(m, operand)) {
      operands[i] = m.operand(operand, 0);
      continue;
    }
    Operands parts;
    for (uint32_t lane = 0; lane < lanes; ++lane) {
      const auto at = static_cast<uint32_t>(std::ranges::find(picks, lit(lane)) - picks.begin());
      parts.push_back(b.extract(operand, at < picks.size() ? at : 0));
    }
    operands[i] = b.construct(vector_type(m, lane_type(m, m.type(operand)), lanes), parts);
  }
  const Value wide = b.emit(m.op(inst), vector_type(m, lane_type(m, m.type(inst)), lanes), operands);
  m.copy_attributes(inst, wide);
  Operands shuffle{wide, wide};
  shuffle.append(picks);
  const Value narrow = b.emit(OpVectorShuffle, m.type(inst), shuffle);
  m.set_decorations(narrow, m.annotations.only(m.decorations(inst), kRelaxed));
  replace_and_clean(m, inst, narrow);
  return true;
}

}  // namespace

Changes join_lanes(Module& m, Func fn) {
  Changes changes = 0;
  LaneJoiner joiner(m);
  for (const Block block : m.blocks(fn)) {
    bool has_extracts = false;
    for (const Value inst : m.insts(block)) {
      const Op op = m.op(inst);
      if ((op < OpConvertFToU || op > OpBitCount) && op != OpExtInst) continue;
      bool has_swizzle = false;
      m.for_each_id(inst, [&](Value operand) {
        has_swizzle |= m.op(operand) == OpVectorShuffle;
        has_extracts |= m.op(operand) == OpCompositeExtract;
      });
      if (has_swizzle && is_vector(m, m.type(inst)) && swizzle_result(m, inst)) ++changes;
    }
    // What was joined leaves extracts, on which the next operations may be joined.
    constexpr int kMostSweeps = 8;
    for (int sweep = 0; has_extracts && sweep < kMostSweeps; ++sweep) {
      const Changes joined = joiner.run(block);
      if (joined == 0) break;
      changes += joined;
    }
  }
  return changes;
}

}  // namespace hone
