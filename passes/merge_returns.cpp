#include "passes/merge_returns.h"

#include "ir/builder.h"
#include "ir/cfg_edit.h"
#include "ir/ssa_builder.h"
#include "ir/value_map.h"

namespace hone {
namespace {

bool returns(const Module& m, Block block) { return is_return(m.op(m.terminator(block))); }

// A loop can be left from inside a switch, so it goes first.
Block construct_to_leave(const Cfg& cfg, Block block) {
  return cfg.loop(block) ? cfg.loop(block) : cfg.breakable(block);
}

class ReturnMerger {
 public:
  ReturnMerger(Module& m, Func fn) : m_(m), fn_(fn), cfg_(cfg_of(m, fn)), newest_(m) {}

  void run() {
    // Backwards: a construct's returns and inner constructs come before its header.
    for (size_t i = cfg_.blocks().size(); i-- > 0;) {
      const Block block = cfg_.blocks()[i];
      if (newest_[block] != 0) pass_on(block);
      if (!returns(m_, block)) continue;
      const Value last = m_.terminator(block);
      leave(construct_to_leave(cfg_, block), block, m_.op(last) == OpReturnValue ? m_.operand(last, 0) : Value{});
      m_.rewrite(last, OpBranch, {fn_});  // the function stands for a target that is not made yet
    }
    const Block exit = m_.add_block(fn_);
    const Value result = connect(Block(), exit);
    Builder b(m_, exit);
    b.set_location(m_.location(m_.terminator(exits_.back().from)));
    result ? b.emit(OpReturnValue, {}, {result}) : b.emit(OpReturn, {}, {});
    const Block entry = m_.entry(fn_);
    set_wrapper(m_, entry, split_block(m_, m_.next(entry)), exit);
    remove_unreachable_blocks(m_, fn_);
    if (has_guards_) repair_ssa(m_, fn_);
  }

 private:
  /// A block that is on its way out of the function.
  struct Exit {
    Block from;
    Value result;
    uint32_t older;
  };

  Value key(Block header) const { return header ? Value(header) : Value(fn_); }

  void leave(Block header, Block from, Value result) {
    exits_.push_back({from, result, newest_[key(header)]});
    newest_.set(key(header), static_cast<uint32_t>(exits_.size()));
  }

  // Sends the exits of a construct to `target`, which `others` also reach, and gives the result there.
  Value connect(Block header, Block target, std::span<const Block> others = {}, Value* flag = nullptr) {
    const bool has_result = !is_void(m_, m_.type(fn_));
    Operands results;
    Operands flags;
    Operands sources;
    for (uint32_t at = newest_[key(header)]; at != 0; at = exits_[at - 1].older) {
      const Exit& exit = exits_[at - 1];
      retarget(m_, exit.from, Block(fn_), target);
      sources.push_back(exit.from);
      results.append(OperandList{exit.result, exit.from});
    }
    for_each_phi(m_, target, [&](Value phi) {
      Operands entries = m_.operands(phi);
      for (const Operand from : sources) entries.append(OperandList{make_undef(m_, m_.type(phi)), from});
      m_.rewrite(phi, OpPhi, entries);
    });
    if (!others.empty()) {
      for (const Operand from : sources) flags.append(OperandList{make_bool(m_, true), from});
      for (const Block from : others) flags.append(OperandList{make_bool(m_, false), from});
      *flag = add_phi(m_, target, bool_type(m_), flags);
    }
    if (!has_result) return {};
    for (const Block from : others) results.append(OperandList{make_undef(m_, m_.type(fn_)), from});
    const Value result = add_phi(m_, target, m_.type(fn_), results);
    m_.set_decorations(result, m_.annotations.only(m_.decorations(fn_), kRelaxed));
    return result;
  }

  // Gives a loop or switch that holds returns a new merge block, which goes on outwards if one was taken.
  void pass_on(Block header) {
    const Block merge = merge_of(m_, header);
    SmallVector<Block> breaks;
    for (const Use use : m_.uses(merge)) {
      const Block from = m_.block_of(use.user);
      if (is_branch(m_.op(use.user)) && !is_back_edge(from, merge) && !breaks.contains(from)) breaks.push_back(from);
    }
    const Block guard = breaks.empty() ? m_.add_block(fn_) : add_join(m_, merge, breaks);
    m_.set_operand(header, 0, guard);
    Value flag;
    const Value result = connect(header, guard, breaks, &flag);
    if (breaks.empty()) {
      Builder(m_, guard).emit(OpBranch, {}, {fn_});
    } else {
      m_.rewrite(m_.terminator(guard), OpBranchConditional, {flag, fn_, merge});
      has_guards_ = true;
    }
    leave(construct_to_leave(cfg_, header), guard, result);
  }

  bool is_back_edge(Block from, Block to) const { return cfg_.contains(from) && cfg_.index(from) >= cfg_.index(to); }

  Module& m_;
  Func fn_;
  const Cfg& cfg_;
  std::vector<Exit> exits_;
  ValueMap<uint32_t> newest_;  // by header: one more than the index
  bool has_guards_ = false;
};

}  // namespace

bool can_merge_returns(Module& m, Func fn) {
  if (!m.features.structured || m.body(fn).blocks.size() == 1) return true;
  const Cfg& cfg = cfg_of(m, fn);
  const auto returns_in = [&](auto inside) {
    return std::ranges::any_of(cfg.blocks(), [&](Block block) { return returns(m, block) && (cfg.*inside)(block); });
  };
  if (!is_void(m, m.type(fn)) && !is_plain_data(m, m.type(fn)) && returns_in(&Cfg::construct)) return false;
  if (!returns_in(&Cfg::breakable)) return true;
  for (const Block block : cfg.blocks()) {
    for (const Value inst : m.insts(block)) {
      if (!is_repairable(m, inst) || (m.op(inst) == OpPhi && !is_plain_data(m, m.type(inst)))) return false;
    }
  }
  return true;
}

Changes merge_returns(Module& m, Func fn) {
  if (!m.features.structured || m.body(fn).blocks.size() == 1) return 0;
  const Cfg& cfg = cfg_of(m, fn);
  // Of two returns, at least one is inside a construct.
  if (std::ranges::none_of(cfg.blocks(), [&](Block block) { return returns(m, block) && cfg.construct(block); }))
    return 0;
  ReturnMerger(m, fn).run();
  return 1;
}

}  // namespace hone
