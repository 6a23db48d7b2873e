#include "passes/remove_dead_writes.h"

#include "ir/call_graph.h"
#include "ir/effects.h"
#include "ir/memory_order.h"

namespace hone {
namespace {

class DeadWriteFinder {
 public:
  DeadWriteFinder(Module& m, Func fn) : m_(m), cfg_(cfg_of(m, fn)), order_(m, fn), runs_once_(runs_once(m, fn)) {}

  Changes run() {
    Changes changes = 0;
    // Backwards, so that a chain of copies dies in one sweep.
    for (size_t i = order_.instructions().size(); i-- > 0;) {
      const Value inst = order_.instructions()[i];
      if (m_.op(inst) != OpStore && m_.op(inst) != OpCopy) continue;
      if (!is_simple_access(m_, inst, effects_of(m_, inst)) || !is_dead(inst)) continue;
      erase_with_operands(m_, inst);
      ++changes;
    }
    return changes;
  }

 private:
  bool is_dead(Value write) {
    const Value pointer = m_.operand(write, 0);
    const Value value = m_.operand(write, 1);
    if (value == pointer && m_.op(write) == OpCopy) return true;
    const DerefPath path(m_, pointer);
    if (m_.op(write) == OpStore) {
      if (is_undef(m_, value) && is_own_memory(m_, pointer)) return true;
      if (m_.op(value) == OpLoad && m_.operand(value, 0) == pointer && !order_.written_between(path, value, write))
        return true;
    }
    const bool dies_here = is_local(m_, path.root) || (runs_once_ && is_private(m_, path.root));
    if (dies_here && !order_.read_after(path, write)) return true;
    const Value later = order_.next_overwrite(path, write);
    // Ends other than a return count as reads of whatever outlives them.
    return later && always_reaches(m_, cfg_, m_.block_of(write), m_.block_of(later), true) &&
           !order_.read_between(path, write, later) &&
           !(m_.op(later) == OpCopy && alias(m_, DerefPath(m_, m_.operand(later, 1)), path) != Alias::No);
  }

  Module& m_;
  const Cfg& cfg_;
  MemoryOrder order_;
  bool runs_once_;
};

}  // namespace

Changes remove_dead_writes(Module& m, Func fn) { return DeadWriteFinder(m, fn).run(); }

}  // namespace hone
