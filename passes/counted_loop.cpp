#include "passes/counted_loop.h"

#include "ir/cfg_edit.h"
#include "ir/constants.h"
#include "ir/value_map.h"
#include "passes/evaluate.h"
#include "passes/simplify_cfg.h"

namespace hone {
namespace {

constexpr int kDeepestExpression = 5;

// The constant that `v` is on this trip, or null.
Value value_on_trip(Module& m, const ValueMap<Value>& phis, Value v, int depth = 0) {
  if (is_constant(m, v)) return v;
  if (m.op(v) == OpPhi) return phis[v];
  if (!m.block_of(v) || depth == kDeepestExpression) return {};
  Operands operands = m.operands(v);
  for (Operand& operand : operands) {
    if (operand.kind != Operand::Kind::Id || m.op(operand.value()) == OpExtInstImport) continue;
    operand = value_on_trip(m, phis, operand.value(), depth + 1);
    if (!operand.value()) return {};
  }
  return evaluate(m, v, operands);
}

// Sets the phis that start as constants to those, and lists them.
SmallVector<Value> start_counters(const Module& m, const CountedLoop& loop, ValueMap<Value>& phis) {
  SmallVector<Value> counters;
  for_each_phi(m, loop.header, [&](Value phi) {
    const Value first = incoming_value(m, phi, loop.entry);
    if (!is_constant(m, first)) return;
    counters.push_back(phi);
    phis.set(phi, first);
  });
  return counters;
}

}  // namespace

std::optional<CountedLoop> find_counted_loop(Module& m, const Cfg& cfg, Block header) {
  const auto from = cfg.predecessors(header);
  if (from.size() != 2 || cfg.index(from[1]) < cfg.index(header) || !cfg.is_reachable(from[1])) return std::nullopt;
  CountedLoop loop{header, from[0], from[1], {}, 0};
  ValueMap<Value> phis(m);
  if (start_counters(m, loop, phis).empty()) return std::nullopt;
  for (const Block test : cfg.predecessors(merge_of(m, header))) {
    const Value branch = m.terminator(test);
    const bool is_made_every_trip =
        cfg.scope(test) == header && cfg.dominates(test, loop.latch) && !is_if_header(m, test);
    if (!is_made_every_trip || m.op(branch) != OpBranchConditional || !value_on_trip(m, phis, m.operand(branch, 0)))
      continue;
    loop.test = test;
    return loop;
  }
  return std::nullopt;
}

bool count_trips(Module& m, CountedLoop& loop, uint32_t most_trips) {
  ValueMap<Value> phis(m);
  const SmallVector<Value> counters = start_counters(m, loop, phis);
  const Value branch = m.terminator(loop.test);
  for (loop.trips = 0; loop.trips <= most_trips; ++loop.trips) {
    const Value condition = value_on_trip(m, phis, m.operand(branch, 0));
    if (!condition) break;
    if (branch_target(m, branch, condition) == merge_of(m, loop.header)) return true;
    SmallVector<Value> next;
    for (const Value phi : counters) next.push_back(value_on_trip(m, phis, incoming_value(m, phi, loop.latch)));
    for (uint32_t i = 0; i < counters.size(); ++i) phis.set(counters[i], next[i]);
  }
  return false;
}

}  // namespace hone
