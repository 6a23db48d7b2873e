#include "passes/vectorize.h"

#include "ir/effects.h"
#include "passes/lanes.h"

namespace hone {
namespace {

constexpr int kDeepest = 8;
using Scalars = SmallVector<Value, 4>;

class Vectorizer {
 public:
  Vectorizer(Module& m, Value construct)
      : m_(m), construct_(construct), block_(m.block_of(construct)), b_(m, construct) {}

  bool run() {
    const uint32_t count = m_.operand_count(construct_);
    // The longest runs of parts first.
    for (uint32_t length = std::min(count, 4U); length >= 2; --length) {
      for (uint32_t start = 0; start + length <= count; ++start) {
        Scalars run;
        for (uint32_t i = 0; i < length; ++i) run.push_back(m_.operand(construct_, start + i));
        if (!are_alike(run)) continue;
        const bool is_whole = length == count;
        if (joined_cost(run, 0) < (is_whole ? 1 : 0)) return replace_run(start, run);
      }
    }
    return false;
  }

 private:
  uint32_t first_argument(Value v) const { return m_.op(v) == OpExtInst ? 2 : 0; }

  bool are_alike(const Scalars& scalars) const {
    const Value first = scalars[0];
    const Op op = m_.op(first);
    const bool is_lanewise = is_componentwise(op) || op == OpBitcast || is_componentwise_glsl(glsl_op(m_, first));
    if (!is_lanewise || !is_scalar(m_, m_.type(first)) || !is_plain_data(m_, m_.type(first))) return false;
    for (const Value v : scalars) {
      if (m_.op(v) != op || m_.block_of(v) != block_ || !m_.has_one_use(v) || m_.type(v) != m_.type(first) ||
          m_.decorations(v) != m_.decorations(first) || glsl_op(m_, v) != glsl_op(m_, first)) {
        return false;
      }
      for (uint32_t i = first_argument(v); i < m_.operand_count(v); ++i) {
        const Type type = m_.type(m_.operand(v, i));
        if (type != m_.type(m_.operand(first, i)) || !is_scalar(m_, type) || !is_plain_data(m_, type)) return false;
      }
    }
    return true;
  }

  // How well two scalars would go into one vector.
  int affinity(Value a, Value b) const {
    if (a == b || (is_constant(m_, a) && is_constant(m_, b))) return 3;
    if (m_.op(a) != m_.op(b)) return 0;
    return m_.op(a) == OpCompositeExtract && m_.operand(a, 0) == m_.operand(b, 0) ? 3 : 1;
  }

  // Operand `i` of each, with commutative operands turned to suit the first.
  Scalars column(const Scalars& scalars, uint32_t i) const {
    Scalars operands;
    for (const Value v : scalars) {
      const auto fit = [&](uint32_t swap) {
        return affinity(m_.operand(scalars[0], 0), m_.operand(v, swap)) +
               affinity(m_.operand(scalars[0], 1), m_.operand(v, 1 - swap));
      };
      operands.push_back(m_.operand(v, is_commutative(m_.op(v)) && fit(1) > fit(0) ? 1 - i : i));
    }
    return operands;
  }

  // Whether operand `i` can stay a scalar.
  bool is_scalar_operand(const Scalars& scalars, uint32_t i) const {
    const Scalars operands = column(scalars, i);
    if (std::ranges::count(operands, operands[0]) != operands.size()) return false;
    if (m_.op(scalars[0]) == OpSelect) return i == 0 && m_.version >= kSpirv14;
    return m_.op(scalars[0]) == OpFMul && (i == 1 || !is_scalar_operand(scalars, 1));
  }

  Type vector_of(const Scalars& scalars) const { return vector_type(m_, m_.type(scalars[0]), scalars.size()); }

  LanePlan plan(const Scalars& scalars) const {
    Lanes lanes;
    for (const Value v : scalars) lanes.push_back(lane_of_scalar(m_, v));
    return {m_, vector_of(scalars), lanes};
  }

  // Both costs are the change in the number of instructions.
  int packed_cost(const Scalars& scalars) const {
    const auto freed =
        std::ranges::count_if(scalars, [&](Value v) { return lane_of_scalar(m_, v).vector && m_.has_one_use(v); });
    return static_cast<int>(plan(scalars).cost()) - static_cast<int>(freed);
  }

  int joined_cost(const Scalars& scalars, int depth) const {
    int cost = 1 - static_cast<int>(scalars.size());
    for (uint32_t i = first_argument(scalars[0]); i < m_.operand_count(scalars[0]); ++i) {
      if (is_scalar_operand(scalars, i)) continue;
      const Scalars operands = column(scalars, i);
      const int packed = packed_cost(operands);
      cost += depth < kDeepest && are_alike(operands) ? std::min(packed, joined_cost(operands, depth + 1)) : packed;
    }
    return cost;
  }

  Value join(const Scalars& scalars, int depth) {
    Op op = m_.op(scalars[0]);
    Operands operands = m_.operands(scalars[0]);
    for (uint32_t i = first_argument(scalars[0]); i < operands.size(); ++i) {
      const Scalars parts = column(scalars, i);
      if (is_scalar_operand(scalars, i)) continue;
      const bool goes_on = depth < kDeepest && are_alike(parts) && joined_cost(parts, depth + 1) < packed_cost(parts);
      operands[i] = goes_on ? join(parts, depth + 1) : plan(parts).build(b_);
    }
    if (op == OpFMul && m_.type(operands[0].value()) != m_.type(operands[1].value())) {
      op = OpVectorTimesScalar;
      if (is_scalar(m_, m_.type(operands[0].value()))) std::swap(operands[0], operands[1]);
    }
    const Value joined = b_.emit(op, vector_of(scalars), operands);
    m_.copy_attributes(scalars[0], joined);
    return joined;
  }

  bool replace_run(uint32_t start, const Scalars& run) {
    const Value joined = join(run, 0);
    Operands parts;
    for (uint32_t i = 0; i < m_.operand_count(construct_); ++i) {
      if (i <= start || i >= start + run.size()) parts.push_back(i == start ? joined : m_.operand(construct_, i));
    }
    parts.size() == 1 ? m_.replace(construct_, joined) : m_.rewrite(construct_, OpCompositeConstruct, parts);
    for (const Value scalar : run) erase_if_dead(m_, scalar);
    return true;
  }

  Module& m_;
  Value construct_;
  Block block_;
  Builder b_;
};

}  // namespace

Changes vectorize(Module& m, Func fn) {
  Changes changes = 0;
  for (const Block block : m.blocks(fn)) {
    for (const Value inst : m.insts(block)) {
      while (m.op(inst) == OpCompositeConstruct && is_vector(m, m.type(inst)) && Vectorizer(m, inst).run()) ++changes;
    }
  }
  return changes;
}

}  // namespace hone
