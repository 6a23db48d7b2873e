#include "passes/split_var_copies.h"

#include "ir/expand.h"
#include "passes/recover_copies.h"

namespace hone {
namespace {

constexpr uint64_t kMostLeaves = 1024;

bool is_composite_copy(const Module& m, Value inst) {
  if (m.op(inst) != OpCopy) return false;
  const Type type = pointee_of(m, m.operand(inst, 0));
  return is_aggregate(m, type) || is_matrix(m, type);
}

}  // namespace

Changes split_var_copies(Module& m, Func fn) {
  Changes changes = recover_copies(m, fn);
  for (const Block block : m.blocks(fn)) {
    for (const Value inst : m.insts(block)) {
      if (!is_composite_copy(m, inst) || leaves_accessed(m, m.operand(inst, 0)) > kMostLeaves) continue;
      if (!is_own_memory(m, m.operand(inst, 0)) && !is_own_memory(m, m.operand(inst, 1))) continue;
      for (Instructions pending{inst}; !pending.empty();) {
        const Value copy = pending.pop_back();
        if (is_composite_copy(m, copy)) split_copy(m, copy, pending);
      }
      ++changes;
    }
  }
  return changes;
}

}  // namespace hone
