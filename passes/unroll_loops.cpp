#include "passes/unroll_loops.h"

#include "ir/builder.h"
#include "ir/call_graph.h"
#include "ir/cfg_edit.h"
#include "ir/clone.h"
#include "ir/effects.h"
#include "passes/counted_loop.h"

namespace hone {
namespace {

constexpr uint32_t kLargestUnrolled = 4096;  // instructions cloned for one loop
constexpr uint32_t kMostTrips = 256;
constexpr uint32_t kGrowthPerArray = 8;  // instructions that getting an array out of memory is worth

struct Estimate {
  uint32_t rolled = 0;    // the loop as it is
  uint32_t per_trip = 0;  // what is left of a trip once its counters are constants
  uint32_t freed = 0;     // what goes outside the loop, with the arrays that leave memory
  uint32_t arrays = 0;
};

class Unroller {
 public:
  Unroller(Module& m, Func fn, const Cfg& cfg, Block header, const PassOptions& options)
      : m_(m),
        fn_(fn),
        cfg_(cfg),
        header_(header),
        merge_(merge_of(m, header)),
        options_(options),
        blocks_(cfg.blocks().subspan(cfg.index(header), cfg.index(merge_) - cfg.index(header))) {}

  bool run() {
    const uint32_t control = control_of(m_, header_);
    const std::optional<CountedLoop> loop = find_counted_loop(m_, cfg_, header_);
    if ((control & LoopControlDontUnrollMask) != 0 || !loop) return false;
    loop_ = *loop;
    const Estimate size = estimate();
    const bool is_asked = (control & LoopControlUnrollMask) != 0 && !options_.favor_size;
    const uint32_t allowed = size.rolled + size.freed + (options_.favor_size ? 0 : size.arrays * kGrowthPerArray);
    const uint32_t most_trips = std::min(
        {kMostTrips, kLargestUnrolled / size.rolled, is_asked ? kMostTrips : allowed / std::max(size.per_trip, 1U)});
    if (!count_trips(m_, loop_, std::max(most_trips, 1U))) return false;
    // The last pass through the body runs as far as the test.
    const uint32_t bodies =
        loop_.trips + (cfg_.index(loop_.test) > cfg_.index(header_) + 1 || loop_.test == loop_.latch ? 1 : 0);
    if (bodies > std::max(most_trips, 1U) || !check_exits() || !route_values_through_merge()) return false;
    unroll();
    return true;
  }

 private:
  bool is_in_loop(Block block) const {
    return cfg_.contains(block) && cfg_.index(block) - cfg_.index(header_) < blocks_.size();
  }

  bool follows_from(const ValueSet& counters, Value inst) const {
    bool follows = true;
    m_.for_each_id(inst, [&](Value v) {
      follows &= counters.contains(v) || is_constant(m_, v) || m_.op(v) == OpExtInstImport || m_.op(v) == OpLabel;
    });
    return follows;
  }

  // The phis that are constant on every trip, and what is computed from them alone.
  void find_counters(ValueSet& counters) const {
    for_each_phi(m_, header_, [&](Value phi) {
      const Value next = incoming_value(m_, phi, cfg_.predecessors(header_).back());
      if (!is_constant(m_, incoming_value(m_, phi, cfg_.predecessors(header_)[0]))) return;
      bool counts =
          is_constant(m_, next) || (m_.block_of(next) && m_.op(next) != OpPhi && is_pure(effects_of(m_, next)));
      m_.for_each_id(next, [&](Value v) { counts &= v == phi || is_constant(m_, v); });
      if (counts) counters.insert(phi);
    });
    for (const Block block : blocks_) {
      for (const Value inst : m_.insts(block)) {
        const Op op = m_.op(inst);
        const bool reads_table = op == OpLoad && m_.has_flag(root_of(m_, m_.operand(inst, 0)), kConstantTable) &&
                                 becomes_direct(counters, m_.operand(inst, 0));
        if (reads_table || (m_.type(inst) && op != OpPhi && !is_deref(op) && follows_from(counters, inst) &&
                            is_pure(effects_of(m_, inst))))
          counters.insert(inst);
      }
    }
  }

  bool becomes_direct(const ValueSet& counters, Value pointer) const {
    for (; is_child_deref(m_.op(pointer)); pointer = m_.operand(pointer, 0)) {
      if (m_.op(pointer) == OpDerefArray && !step_index(m_, pointer) && !counters.contains(m_.operand(pointer, 1)))
        return false;
    }
    return true;
  }

  // Whether the array leaves memory; if so, adds what that saves outside this loop.
  bool frees(Value variable, const ValueSet& counters, Estimate& size) const {
    VariableAccesses accesses;
    if (!is_local(m_, variable) || m_.has_more_uses_than(variable, kMostTrips) ||
        !gather_accesses(m_, variable, accesses))
      return false;
    uint32_t freed = 1;
    for (const VariableAccess access : accesses) {
      const Value pointer = access.pointer(m_);
      if (!becomes_direct(counters, pointer)) return false;
      if (!is_in_loop(m_.block_of(access.inst))) freed += pointer == variable ? 1 : 2;
    }
    size.freed += freed;
    ++size.arrays;
    return true;
  }

  Estimate estimate() const {
    ValueSet counters(m_);
    find_counters(counters);
    Estimate size;
    ValueMap<uint32_t> verdict(m_);  // by variable: 1 if it stays, 2 if it goes
    for (const Block block : blocks_) {
      const bool is_straight =
          cfg_.scope(block) == header_ && !(is_header(m_, block) && block != header_) && !cfg_.is_merge(block);
      size.rolled += is_header(m_, block) ? 2 : 1;
      size.per_trip += is_straight ? 0 : is_header(m_, block) ? 2 : 1;
      for (const Value inst : m_.insts(block)) {
        const Op op = m_.op(inst);
        const uint32_t cost = instruction_cost(m_, inst);
        size.rolled += cost;
        bool folds = counters.contains(inst) || (op == OpPhi && block == header_) ||
                     (is_branch(op) && is_straight && follows_from(counters, inst));
        if (is_child_deref(op) || op == OpLoad || op == OpStore) {
          const Value pointer = is_child_deref(op) ? inst : m_.operand(inst, 0);
          const Value root = root_of(m_, pointer);
          if (verdict[root] == 0) verdict.set(root, frees(root, counters, size) ? 2 : 1);
          folds |= verdict[root] == 2 || (m_.has_flag(root, kConstantTable) && becomes_direct(counters, pointer));
        }
        size.per_trip += folds ? 0 : cost;
      }
    }
    size.rolled += 2;  // the label and branch on the way in
    return size;
  }

  // Breaks need one wrapper round all trips, and continues one round each; neither can be left from a switch.
  bool check_exits() {
    const Block next_trip = continue_of(m_, header_);
    has_breaks_ = cfg_.predecessors(merge_).size() > 1;
    has_continues_ = has_early_continue(m_, cfg_, header_);
    if (is_reached_from_switch(m_, cfg_, header_, merge_)) return false;
    if (!has_continues_) return true;
    const auto is_after_test = [&](Block from) { return from != loop_.test && cfg_.dominates(loop_.test, from); };
    return !has_breaks_ && !is_reached_from_switch(m_, cfg_, header_, next_trip) &&
           std::ranges::all_of(cfg_.predecessors(next_trip), is_after_test);
  }

  // With breaks, any trip may be the last, so what is used after the loop must come through a phi.
  bool route_values_through_merge() {
    if (!has_breaks_) return true;
    SmallVector<Use> outside;
    for (const Block block : blocks_) {
      for (const Value inst : m_.insts(block)) {
        for (const Use use : m_.uses(inst)) {
          if (is_in_loop(m_.op(use.user) == OpPhi ? Block(m_.operand(use.user, use.position + 1))
                                                  : m_.block_of(use.user)))
            continue;
          if (!is_plain_data(m_, m_.type(inst)) || is_deref(m_.op(inst))) return false;
          outside.push_back(use);
        }
      }
    }
    if (is_loop_header(m_, merge_)) return false;
    ValueMap<Value> phi_of(m_);
    for (const Use use : outside) {
      const Value value = m_.operand(use.user, use.position);
      if (!phi_of[value]) {
        Operands entries;
        for (const Block from : cfg_.predecessors(merge_)) entries.append(OperandList{value, from});
        phi_of.set(value, add_phi(m_, merge_, m_.type(value), entries));
        m_.set_decorations(phi_of[value], m_.annotations.only(m_.decorations(value), kRelaxed | kNonUniform));
      }
      m_.set_operand(use.user, use.position, phi_of[value]);
    }
    return true;
  }

  // The original body becomes the last trip, so that uses after the loop stay right.
  void unroll() {
    std::vector<Block> body(blocks_.begin(), blocks_.end());
    const bool is_one_block = continue_of(m_, header_) == header_;
    const Block first = body[0] = split_loop_header(m_, header_);
    if (is_one_block) body.push_back(continue_of(m_, header_));
    const Block latch = is_one_block ? body.back() : loop_.latch;
    const Block test = is_one_block ? latch : loop_.test == header_ ? first : loop_.test;
    const Value test_branch = m_.terminator(test);
    const uint32_t staying_side = m_.operand(test_branch, 1) == merge_ ? 2 : 1;

    SmallVector<Value> phis;
    SmallVector<Value> current;
    for_each_phi(m_, header_, [&](Value phi) {
      phis.push_back(phi);
      current.push_back(incoming_value(m_, phi, loop_.entry));
    });
    std::vector<std::pair<Value, Operands>> exit_phis;
    for_each_phi(m_, merge_, [&](Value phi) { exit_phis.emplace_back(phi, m_.operands(phi)); });

    const Block start = m_.add_block(fn_);
    Block link = start;
    for (uint32_t trip = 0; trip < loop_.trips; ++trip) {
      Cloner copy(m_);
      const Block next_link = m_.add_block(fn_);
      copy.map(header_, next_link);
      for (uint32_t i = 0; i < phis.size(); ++i) copy.map(phis[i], current[i]);
      copy.clone_blocks(body, fn_);
      Builder(m_, link).branch(Block(copy[first]));
      link = next_link;

      const Block staying(m_.operand(copy[test_branch], staying_side));
      m_.erase(copy[test_branch]);
      if (has_continues_) {
        set_wrapper(m_, Block(copy[test]), staying, Block(copy[continue_of(m_, header_)]));
      } else {
        Builder(m_, copy[test]).branch(staying);
      }
      for (auto& [phi, entries] : exit_phis) {
        for (uint32_t i = 0; i < m_.operand_count(phi); i += 2) {
          const Block from(m_.operand(phi, i + 1));
          if (from != test && copy[from] != from) entries.append(OperandList{copy[m_.operand(phi, i)], copy[from]});
        }
      }
      for (uint32_t i = 0; i < phis.size(); ++i) current[i] = copy[incoming_value(m_, phis[i], latch)];
    }
    Builder(m_, link).branch(first);
    for (const auto& [phi, entries] : exit_phis) m_.rewrite(phi, OpPhi, entries);
    for (uint32_t i = 0; i < phis.size(); ++i) m_.replace(phis[i], current[i]);
    m_.rewrite(test_branch, OpBranch, {merge_});
    m_.erase(m_.terminator(header_));
    set_wrapper(m_, header_, start, merge_);
  }

  Module& m_;
  Func fn_;
  const Cfg& cfg_;
  Block header_, merge_;
  const PassOptions& options_;
  std::span<const Block> blocks_;
  CountedLoop loop_{};
  bool has_breaks_ = false, has_continues_ = false;
};

}  // namespace

Changes unroll_loops(Module& m, Func fn, const PassOptions& options) {
  if (!m.features.structured) return 0;
  const Cfg& cfg = cfg_of(m, fn);
  Changes changes = 0;
  uint32_t first_changed = kNone;
  for (auto i = static_cast<uint32_t>(cfg.blocks().size()); cfg.has_cycle() && i-- > 0;) {
    const Block header = cfg.blocks()[i];
    if (!is_loop_header(m, header) || cfg.index(merge_of(m, header)) > first_changed) continue;
    if (Unroller(m, fn, cfg, header, options).run()) {
      first_changed = i;
      ++changes;
    }
  }
  if (changes != 0) remove_unreachable_blocks(m, fn);
  return changes;
}

}  // namespace hone
