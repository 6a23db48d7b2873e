#include "passes/lower_var_copies.h"

#include "ir/expand.h"

namespace hone {

Changes lower_var_copies(Module& m, Func fn) {
  Changes changes = 0;
  for (const Block block : m.blocks(fn)) changes += lower_copies(m, block);
  return changes;
}

}  // namespace hone
