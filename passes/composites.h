#pragma once
#include "ir/builder.h"

namespace hone {

/// Reduces an extract, insert, construct, shuffle or logical copy, with the chain that feeds it, to the fewest
/// instructions. Gives the value to replace it with, which may be new and is placed before it, or null.
Value fold_composite(Module& m, Value inst);

/// Whether extracting from `v`, an aggregate or matrix, will fold away.
inline bool is_taken_apart_freely(const Module& m, Value v) {
  return m.op(v) == OpCompositeConstruct || is_constant(m, v) || is_undef(m, v);
}

/// The aggregate or matrix of `type` that `parts` were extracted from, in order; null if there is none.
/// With `may_convert`, it may have had another layout, and is given as a logical copy.
Value reassemble(Module& m, Builder& b, Type type, OperandSpan parts, bool may_convert);

}  // namespace hone
