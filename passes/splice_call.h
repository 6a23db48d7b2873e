#pragma once
#include "ir/module.h"

namespace hone {

/// Replaces a call by its callee's body, whose returns must have been merged. With `consume`, the body itself is
/// moved and the callee erased. A callee that never returns leaves unreachable blocks for the caller to remove.
/// The cost is that of the callee and of what follows the call in its block.
void splice_call(Module& m, Value call, bool consume);

}  // namespace hone
