#include "passes/thread_jumps.h"

#include "ir/builder.h"
#include "ir/cfg_edit.h"

namespace hone {
namespace {

// What the condition of `header` makes `value` on the edge to its merge, if anything.
std::optional<bool> truth_on_skip(const Module& m, Block header, Value value) {
  const Value branch = m.terminator(header);
  if (value == m.operand(branch, 0)) return m.operand(branch, 1) == merge_of(m, header);
  const auto bits = constant_bits(m, value);
  return bits ? std::optional(*bits != 0) : std::nullopt;
}

bool holds_only_test(const Module& m, Block merge, Value phi) {
  for (const Value inst : m.insts(merge)) {
    if (inst != phi && inst != m.terminator(merge) && !is_debug_record(m.op(inst))) return false;
  }
  return true;
}

bool thread(Module& m, const Cfg& cfg, Block header) {
  const Block merge = merge_of(m, header);
  const Value test = m.terminator(merge);
  const auto from = cfg.predecessors(merge);
  if (m.op(test) != OpBranchConditional || is_header(m, merge) || cfg.in_continue(merge) || from.size() != 2 ||
      from[0] != header)
    return false;
  const Value phi = m.operand(test, 0);
  if (m.op(phi) != OpPhi || m.block_of(phi) != merge || !m.has_one_use(phi) || !holds_only_test(m, merge, phi))
    return false;
  const std::optional<bool> known = truth_on_skip(m, header, incoming_value(m, phi, header));
  if (!known || m.op(m.terminator(from[1])) != OpBranch) return false;
  const Block exit(m.operand(test, *known ? 1 : 2));
  const Block breakable = cfg.breakable(merge);
  if (!breakable || exit != merge_of(m, breakable) || m.operand(test, 1) == m.operand(test, 2)) return false;

  constexpr size_t kWidestExit = 64;  // each of its phis is rewritten
  if (has_phis(m, exit) && cfg.predecessors(exit).size() > kWidestExit) return false;

  // Whatever reached the exit from the merge came from before the header.
  for_each_phi(m, exit, [&](Value carried) {
    Operands entries = m.operands(carried);
    entries.append(OperandList{incoming_value(m, carried, merge), header});
    m.rewrite(carried, OpPhi, entries);
  });
  m.replace(phi, incoming_value(m, phi, from[1]));
  retarget(m, header, merge, exit);
  clear_header(m, header);
  return true;
}

}  // namespace

Changes thread_jumps(Module& m, Func fn) {
  if (!m.features.structured) return 0;
  const Cfg& cfg = cfg_of(m, fn);
  Changes changes = 0;
  for (size_t i = cfg.blocks().size(); i-- > 0;) {
    const Block block = cfg.blocks()[i];
    if (is_if_header(m, block) && control_of(m, block) == 0 && thread(m, cfg, block)) ++changes;
  }
  return changes;
}

}  // namespace hone
