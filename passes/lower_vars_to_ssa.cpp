#include "passes/lower_vars_to_ssa.h"

#include "ir/builder.h"
#include "ir/ssa_builder.h"
#include "passes/promotable_leaves.h"

namespace hone {
namespace {

class Promoter {
 public:
  Promoter(Module& m, Func fn, PromotableLeaves& leaves)
      : m_(m), cfg_(cfg_of(m, fn)), leaves_(leaves), declares_(m, fn), states_(leaves.count()) {}

  void run() {
    for (const Block block : cfg_.blocks()) {
      for (const Value inst : m_.insts(block)) {
        const Op op = m_.op(inst);
        if (op != OpLoad && op != OpStore) continue;
        if (const uint32_t leaf = leaves_.leaf_of(inst); leaf != kNone) rewrite(inst, leaf, block);
      }
    }
    SsaBuilder ssa(m_, cfg_);
    for (uint32_t leaf = 0; leaf < states_.size(); ++leaf) {
      if (states_[leaf].reads != kNone) connect_blocks(ssa, leaf);
    }
  }

 private:
  struct State {
    Block block;  // where `value` holds
    Value value;
    uint32_t writes = kNone, reads = kNone;  // lists in links_
  };
  /// A block's last write, or the stand-in for the value that it starts with.
  struct Link {
    Block block;
    Value value;
    uint32_t next;
  };

  void push(uint32_t& list, Block block, Value value) {
    links_.push_back({block, value, list});
    list = static_cast<uint32_t>(links_.size() - 1);
  }

  Value current(uint32_t leaf, Block block) {
    State& state = states_[leaf];
    if (state.block == block) return state.value;
    if (leaves_[leaf].store_count == 1 && state.writes != kNone && cfg_.dominates(links_[state.writes].block, block)) {
      return links_[state.writes].value;
    }
    state.block = block;
    state.value = m_.create(OpCopyObject, leaves_[leaf].type, {});
    push(state.reads, block, state.value);
    return state.value;
  }

  void rewrite(Value inst, uint32_t leaf, Block block) {
    const Type type = leaves_[leaf].type;
    SmallVector<Value, 2> within;  // steps into the vector or matrix, the last first
    for (Value p = m_.operand(inst, 0); pointee_of(m_, p) != type; p = m_.operand(p, 0)) within.push_back(p);
    const Value pointer = m_.operand(inst, 0);
    if (m_.op(inst) == OpLoad) {
      Value value = current(leaf, block);
      while (!within.empty()) value = read_part(inst, value, within.pop_back());
      m_.replace(inst, value);
    } else {
      Value value = m_.operand(inst, 1);
      if (!within.empty()) value = write_part(inst, leaf, current(leaf, block), within, value);
      State& state = states_[leaf];
      state.block = block;
      state.value = value;
      if (state.writes == kNone || links_[state.writes].block != block) push(state.writes, block, value);
      links_[state.writes].value = value;
      if (declares_.describes(leaves_[leaf].variable))
        declares_.record_value(leaves_[leaf].variable, leaves_.path(leaf), value, inst);
      m_.erase(inst);
    }
    erase_unused_derefs(m_, pointer);
  }

  // A component's index may have become a constant during this pass, and one that no extract or insert may have.
  std::optional<int64_t> index_in_bounds(Value step) const {
    const auto index = step_index(m_, step);
    return index >= 0 && index < element_count(m_, pointee_of(m_, m_.operand(step, 0))) ? index : std::nullopt;
  }

  Value read_part(Value at, Value whole, Value step) {
    const Type type = pointee_of(m_, step);
    const auto index = index_in_bounds(step);
    if (const Value constant = index ? constant_element(m_, whole, static_cast<uint32_t>(*index)) : Value{})
      return constant;
    Builder b(m_, at);
    const Value part = index ? b.emit(OpCompositeExtract, type, {whole, lit(static_cast<uint32_t>(*index))})
                             : b.emit(OpVectorExtractDynamic, type, {whole, m_.operand(step, 1)});
    m_.set_decorations(part, m_.annotations.only(m_.decorations(at), kRelaxed));
    return part;
  }

  Value write_part(Value at, uint32_t leaf, Value whole, SmallVector<Value, 2> within, Value value) {
    const Value step = within.pop_back();
    if (!within.empty()) value = write_part(at, leaf, read_part(at, whole, step), within, value);
    Builder b(m_, at);
    const auto index = index_in_bounds(step);
    const Value result =
        index ? b.emit(OpCompositeInsert, m_.type(whole), {value, whole, lit(static_cast<uint32_t>(*index))})
              : b.emit(OpVectorInsertDynamic, m_.type(whole), {whole, value, m_.operand(step, 1)});
    m_.set_decorations(result, precision(leaf));
    return result;
  }

  DecorationSet precision(uint32_t leaf) {
    return m_.annotations.only(m_.decorations(leaves_[leaf].variable), kRelaxed);
  }

  void connect_blocks(SsaBuilder& ssa, uint32_t leaf) {
    ssa.begin(leaves_[leaf].type, precision(leaf));
    for (uint32_t at = states_[leaf].writes; at != kNone; at = links_[at].next)
      ssa.define(links_[at].block, links_[at].value);
    for (uint32_t at = states_[leaf].reads; at != kNone; at = links_[at].next) {
      m_.replace(links_[at].value, ssa.value_at_start(links_[at].block));
    }
    if (!declares_.describes(leaves_[leaf].variable)) return;
    for (const Value phi : ssa.phis()) {
      const Block block = m_.block_of(phi);
      if (!after_phis_[block]) after_phis_.set(block, first_non_phi(m_, block));
      declares_.record_value(leaves_[leaf].variable, leaves_.path(leaf), phi, after_phis_[block]);
    }
  }

  Module& m_;
  const Cfg& cfg_;
  PromotableLeaves& leaves_;
  DebugDeclares declares_;
  std::vector<State> states_;
  std::vector<Link> links_;
  ValueMap<Value> after_phis_{m_};  // by block
};

}  // namespace

Changes lower_vars_to_ssa(Module& m, Func fn) {
  if (m.locals(fn).empty()) return 0;
  PromotableLeaves leaves(m, fn);
  if (leaves.count() != 0) Promoter(m, fn, leaves).run();
  for (const Value variable : leaves.emptied_variables()) erase_variable(m, variable);
  return leaves.count() + leaves.preparations();
}

}  // namespace hone
