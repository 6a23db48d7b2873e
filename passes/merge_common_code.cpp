#include "passes/merge_common_code.h"

#include "ir/builder.h"
#include "ir/cfg_edit.h"
#include "ir/effects.h"
#include "passes/speculation.h"
#include "passes/value_table.h"

namespace hone {
namespace {

class CommonCodeMerger {
 public:
  CommonCodeMerger(Module& m, Func fn) : m_(m), cfg_(cfg_of(m, fn)) {}

  Changes run() {
    // Inner selections first for both, so that code can move out through several.
    for (size_t i = cfg_.blocks().size(); i-- > 0;) {
      const Block block = cfg_.blocks()[i];
      if (m_.op(m_.terminator(block)) == OpBranchConditional && !is_loop_header(m_, block)) hoist_into(block);
    }
    for (const Block block : cfg_.blocks()) {
      const auto from = cfg_.predecessors(block);
      if (from.size() < 2 || cfg_.index(from.back()) >= cfg_.index(block)) continue;
      if (std::ranges::any_of(
              from, [&](Block source) { return cfg_.loop(source) != cfg_.loop(block) || is_loop_header(m_, source); }))
        continue;
      while (sink_store(block)) ++changes_;
      sink_operations(block);
    }
    return changes_;
  }

 private:
  // Calls `visit` with what `arm` certainly computes and could compute at its start, given the operands.
  template <class Visit>
  void for_each_movable(Block arm, Visit&& visit) {
    uint64_t written = 0;
    for (const Value inst : m_.insts(arm)) {
      const Effects effects = effects_of(m_, inst);
      written |= effects.writes;
      if ((effects.flags & kEndsInvocation) != 0) return;
      const Op op = m_.op(inst);
      if (m_.type(inst) && op != OpPhi && op != OpSampledImage && effects.writes == 0 &&
          (effects.reads & written) == 0 && (effects.flags & ~kMayTrap) == 0) {
        visit(inst);
      }
    }
  }

  void hoist_into(Block header) {
    const Value branch = m_.terminator(header);
    const Block first(m_.operand(branch, 1));
    const Block second(m_.operand(branch, 2));
    if (first == second || cfg_.predecessors(first).size() != 1 || cfg_.predecessors(second).size() != 1) return;
    if (is_empty(m_, first) || is_empty(m_, second) || cfg_.loop(first) != cfg_.loop(second)) return;
    ValueTable table(m_, 0);
    for_each_movable(first, [&](Value inst) { table.entry(inst) = inst.index; });
    // Equal instructions have the same operands, which therefore come from before both arms.
    for_each_movable(second, [&](Value inst) {
      const Value twin{table.entry(inst)};
      if (!twin || m_.block_of(twin) != first) return;
      m_.place(twin, branch);
      m_.replace(inst, twin);
      ++changes_;
    });
  }

  // The store to `pointer` (to anywhere, if null) that could as well be the last thing in `block`.
  Value final_store(Block block, Value pointer) const {
    constexpr int kFarthest = 24;
    if (m_.op(m_.terminator(block)) != OpBranch) return {};
    Value inst = m_.prev(m_.terminator(block));
    for (int seen = 0; inst != block && seen < kFarthest; inst = m_.prev(inst)) {
      seen += is_debug_record(m_.op(inst)) ? 0 : 1;
      const Effects effects = effects_of(m_, inst);
      if (m_.op(inst) == OpStore && (!pointer || m_.operand(inst, 0) == pointer)) {
        return is_simple_access(m_, inst, effects) && is_plain_data(m_, m_.type(m_.operand(inst, 1))) ? inst : Value{};
      }
      if (!pointer ? (effects.reads | effects.writes) != 0
                   : may_read(m_, inst, DerefPath(m_, pointer)) || may_write(m_, inst, DerefPath(m_, pointer)))
        break;
    }
    return {};
  }

  Value choose(Block block, const Operands& entries) {
    bool is_same = true;
    for (uint32_t i = 2; i < entries.size(); i += 2) is_same &= entries[i] == entries[0];
    return is_same ? entries[0].value() : add_phi(m_, block, m_.type(entries[0].value()), entries);
  }

  // Two stores are smaller than a phi and a store, unless the phi can go too: with the branch, or for want of a choice.
  bool pays_to_sink(std::span<const Value> stores) {
    constexpr uint32_t kCheapArm = 12;
    if (stores.size() > 2 || m_.operand(stores[0], 1) == m_.operand(stores[1], 1)) return true;
    return std::ranges::all_of(stores, [&](Value store) {
      const Block arm = m_.block_of(store);
      uint32_t cost = cfg_.is_merge(arm) ? Speculation::kNever : 0;
      for (Value inst = m_.next(arm); inst != m_.terminator(arm) && cost <= kCheapArm; inst = m_.next(inst)) {
        cost += m_.op(inst) == OpStore ? 1 : speculation_.cost(inst, cfg_.dominator(arm));
      }
      return cost <= kCheapArm;
    });
  }

  // After a discard, what the neighbours hold is undefined, but shaders rely on it staying as their driver left it.
  bool is_differentiated(Value v) const {
    for (const Use use : m_.uses(v)) {
      if ((effects_of(m_, use.user).flags & kDerivative) != 0) return true;
    }
    return false;
  }

  bool sink_store(Block block) {
    const auto from = cfg_.predecessors(block);
    const Value model = final_store(from[0], {});
    if (!model) return false;
    SmallVector<Value> stores;
    Operands entries;
    for (const Block source : from) {
      const Value store = final_store(source, m_.operand(model, 0));
      if (!store || !std::ranges::equal(m_.operands(store, 2), m_.operands(model, 2)) ||
          m_.type(m_.operand(store, 1)) != m_.type(m_.operand(model, 1)))
        return false;
      stores.push_back(store);
      entries.append(OperandList{m_.operand(store, 1), source});
    }
    if (!pays_to_sink(stores)) return false;
    m_.set_operand(model, 1, choose(block, entries));
    m_.place(model, first_non_phi(m_, block));
    for (const Value store : stores) {
      if (store != model) m_.erase(store);
    }
    return true;
  }

  bool can_sink(Value inst) const {
    const Op op = m_.op(inst);
    const bool is_arithmetic = (op >= OpConvertFToU && op <= OpBitCount) ||
                               (op >= OpVectorShuffle && op <= OpTranspose) || glsl_op(m_, inst) != 0;
    return is_arithmetic && m_.has_one_use(inst) && is_pure(effects_of(m_, inst));
  }

  // The one operand in which the inputs of `phi` differ; their number of operands if in none; kNone if they are unlike.
  uint32_t differing_operand(Value phi) const {
    const Value model = m_.operand(phi, 0);
    const uint32_t count = m_.operand_count(model);
    uint32_t differing = count;
    for (uint32_t k = 0; k < m_.operand_count(phi); k += 2) {
      const Value input = m_.operand(phi, k);
      if (m_.op(input) != m_.op(model) || !can_sink(input) || m_.operand_count(input) != count ||
          m_.decorations(input) != m_.decorations(model))
        return kNone;
      for (uint32_t i = 0; i < count; ++i) {
        if (m_.literal(input, i) == m_.literal(model, i)) continue;
        if ((differing != count && differing != i) || !m_.is_id(model, i)) return kNone;
        const Type type = m_.type(m_.operand(model, i));
        if (m_.type(m_.operand(input, i)) != type || !is_plain_data(m_, type) ||
            !(is_scalar(m_, type) || is_vector(m_, type)))
          return kNone;
        // A constant divisor is far cheaper than one chosen at run time, and a wider phi takes more registers.
        if ((m_.op(model) >= OpUDiv && m_.op(model) <= OpFMod && i == 1) ||
            lane_count(m_, type) > lane_count(m_, m_.type(phi)))
          return kNone;
        differing = i;
      }
    }
    return differing;
  }

  void sink_operations(Block block) {
    SmallVector<Value> phis;
    for_each_phi(m_, block, [&](Value phi) { phis.push_back(phi); });
    while (!phis.empty()) {
      const Value phi = phis.pop_back();
      const Value model = m_.operand(phi, 0);
      const uint32_t differing = differing_operand(phi);
      if (differing == kNone || is_differentiated(phi)) continue;
      const Operands inputs = m_.operands(phi);
      if (differing < m_.operand_count(model)) {
        Operands entries = inputs;
        for (uint32_t k = 0; k < entries.size(); k += 2) entries[k] = m_.operand(inputs[k].value(), differing);
        phis.push_back(add_phi(m_, block, m_.type(entries[0].value()), entries));
        m_.set_operand(model, differing, phis.back());
      }
      m_.replace(phi, model);
      m_.place(model, first_non_phi(m_, block));
      for (uint32_t k = 2; k < inputs.size(); k += 2) m_.erase(inputs[k].value());
      ++changes_;
    }
  }

  Module& m_;
  const Cfg& cfg_;
  Speculation speculation_{m_, cfg_};
  Changes changes_ = 0;
};

}  // namespace

Changes merge_common_code(Module& m, Func fn) { return CommonCodeMerger(m, fn).run(); }

}  // namespace hone
