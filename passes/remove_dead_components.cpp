#include "passes/remove_dead_components.h"

#include "ir/cfg.h"
#include "ir/effects.h"
#include "ir/value_map.h"
#include "passes/lanes.h"

namespace hone {
namespace {

constexpr uint32_t kAllLanes = ~0U;

class ComponentRemover {
 public:
  ComponentRemover(Module& m, Func fn) : m_(m), cfg_(cfg_of(m, fn)), demanded_(m) {}

  Changes run() {
    // Backwards, a value's users come before it, but for the phis of loops; what those add is followed up at once.
    for (size_t i = cfg_.blocks().size(); i-- > 0;) {
      for (const Value inst : m_.insts_backwards(cfg_.blocks()[i])) {
        if (is_tracked(inst)) demanded_.set(inst, demanded_[inst] | kVisited);
        pass_demand(inst);
        if (is_lane_shuffling(m_.op(inst)) && is_tracked(inst)) candidates_.push_back(inst);
        while (!again_.empty()) pass_demand(again_.pop_back());
      }
    }
    for (const Value inst : candidates_) trim(inst);
    return changes_;
  }

 private:
  static constexpr uint32_t kVisited = 1U << 31U;

  bool is_tracked(Value v) const { return is_vector(m_, m_.type(v)) && m_.block_of(v); }
  uint32_t lanes_of(Value v) const { return demanded_[v] & ((1U << lane_count(m_, m_.type(v))) - 1); }

  void demand(Value v, uint32_t lanes) {
    if (!is_tracked(v)) return;
    const uint32_t before = demanded_[v];
    const uint32_t after = before | (lanes & ~kVisited);
    if (after == before) return;
    demanded_.set(v, after);
    if ((before & kVisited) != 0) again_.push_back(v);
  }

  // Calls `visit` with each operand of an insert, construct or shuffle, and the lanes of it that are read.
  template <class Visit>
  void for_each_part(Value inst, Visit&& visit) const {
    uint32_t lanes = lanes_of(inst);
    if (m_.op(inst) == OpCompositeInsert) {
      const uint32_t lane = 1U << (m_.literal(inst, 2) & 31U);
      visit(0, (lanes & lane) != 0 ? 1 : 0);
      return visit(1, lanes & ~lane);
    }
    const bool is_shuffle = m_.op(inst) == OpVectorShuffle;
    if (is_shuffle) {
      uint32_t sources = 0;
      for (uint32_t i = 2; i < m_.operand_count(inst); ++i) {
        if ((lanes >> (i - 2) & 1U) != 0 && m_.literal(inst, i) < 32) sources |= 1U << m_.literal(inst, i);
      }
      lanes = sources;
    }
    for (uint32_t i = 0; i < (is_shuffle ? 2 : m_.operand_count(inst)); ++i) {
      const uint32_t count = lane_count(m_, m_.type(m_.operand(inst, i)));
      visit(i, lanes & ((1U << count) - 1));
      lanes >>= count;
    }
  }

  void pass_demand(Value inst) {
    const Op op = m_.op(inst);
    if (op == OpCompositeExtract)
      return demand(m_.operand(inst, 0), m_.operand_count(inst) > 1 ? 1U << (m_.literal(inst, 1) & 31U) : kAllLanes);
    if (is_lane_shuffling(op) && is_tracked(inst)) {
      return for_each_part(inst, [&](uint32_t i, uint32_t lanes) { demand(m_.operand(inst, i), lanes); });
    }
    // An undefined divisor may trap, even in a lane that is not read.
    const bool is_lanewise =
        is_tracked(inst) && (op == OpPhi || op == OpVectorTimesScalar || is_componentwise_glsl(glsl_op(m_, inst)) ||
                             (is_componentwise(op) && is_always_speculatable(op)));
    const uint32_t lanes = is_lanewise ? lanes_of(inst) : kAllLanes;
    m_.for_each_id(inst, [&](Value operand) { demand(operand, lanes); });
  }

  void trim(Value inst) {
    if (m_.is_erased(inst) || !is_plain_data(m_, m_.type(inst))) return;
    SmallVector<uint32_t, 4> unread;
    for_each_part(inst, [&](uint32_t i, uint32_t lanes) {
      if (lanes == 0) unread.push_back(i);
    });
    for (const uint32_t i : unread) {
      const Value part = m_.operand(inst, i);
      if (m_.op(inst) == OpCompositeInsert && i == 0) {
        m_.replace(inst, m_.operand(inst, 1));
      } else if (m_.block_of(part) && has_one_user(m_, part) && !is_read_elsewhere(inst, i, unread)) {
        m_.set_operand(inst, i, make_undef(m_, m_.type(part)));
      } else {
        continue;
      }
      erase_if_dead(m_, part);
      ++changes_;
      if (m_.is_erased(inst)) return;
    }
  }

  bool is_read_elsewhere(Value inst, uint32_t position, const SmallVector<uint32_t, 4>& unread) const {
    for (const Use use : m_.uses(m_.operand(inst, position))) {
      if (!unread.contains(use.position)) return true;
    }
    return false;
  }

  Module& m_;
  const Cfg& cfg_;
  ValueMap<uint32_t> demanded_;
  SmallVector<Value, 32> again_;
  SmallVector<Value, 64> candidates_;
  Changes changes_ = 0;
};

}  // namespace

Changes remove_dead_components(Module& m, Func fn) { return ComponentRemover(m, fn).run(); }

}  // namespace hone
