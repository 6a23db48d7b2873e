#include "passes/localize_outputs.h"

#include "ir/builder.h"
#include "ir/call_graph.h"
#include "ir/cfg.h"

namespace hone {
namespace {

// In other stages, outputs are read by emits or by other invocations.
bool reads_outputs_only_at_end(const Module& m, Func fn) {
  return runs_once(m, fn) && std::ranges::all_of(m.entry_points, [&](const EntryPoint& entry) {
           return entry.function != fn || entry.model == ExecutionModelVertex ||
                  entry.model == ExecutionModelFragment || entry.model == ExecutionModelTessellationEvaluation;
         });
}

bool localize(Module& m, Func fn, Value output) {
  const Type type = pointee_of(m, output);
  VariableAccesses accesses;
  if (!m.has_uses(output) || m.has_one_use(output) || !(is_scalar(m, type) || is_vector(m, type)) ||
      !is_plain_data(m, type) || !gather_accesses(m, output, accesses)) {
    return false;
  }
  SmallVector<Block> set_in;
  for (const VariableAccess access : accesses) {
    if (function_holding(m, access.inst) != fn || m.op(access.inst) == OpCopy) return false;
    if (access.writes(m) && access.pointer(m) == output) set_in.push_back(m.block_of(access.inst));
  }
  for (const Use use : m.uses(output)) {
    if (!m.block_of(use.user) || function_holding(m, use.user) != fn) return false;
  }
  // Whole stores alone would only become phis.
  const uint32_t gain = accesses.size() - set_in.size();
  if (gain == 0 || set_in.empty() || set_in.size() > 16) return false;
  const Cfg& cfg = cfg_of(m, fn);
  SmallVector<Value> returns;
  for (const Block block : cfg.blocks()) {
    if (!is_return(m.op(m.terminator(block)))) continue;
    returns.push_back(m.terminator(block));
    if (returns.size() > gain ||
        std::ranges::none_of(set_in, [&](Block setter) { return cfg.dominates(setter, block); }))
      return false;
  }

  const Value local = add_local(m, fn, type, m.annotations.only(m.decorations(output), kRelaxed));
  for (const Use use : m.uses(output)) reroot(m, use, local);
  for (const Value inst : returns) {
    Builder b(m, inst);
    b.store(output, b.load(local));
  }
  return true;
}

}  // namespace

Changes localize_outputs(Module& m, Func fn) {
  if (!reads_outputs_only_at_end(m, fn)) return 0;
  Changes changes = 0;
  for (const Value v : std::ranges::find(m.entry_points, fn, &EntryPoint::function)->interface) {
    if (m.op(v) == OpVariable && storage_of(m, v) == StorageClassOutput && !initializer_of(m, v) && localize(m, fn, v))
      ++changes;
  }
  return changes;
}

}  // namespace hone
