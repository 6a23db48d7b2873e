#pragma once
#include <functional>

#include "ir/builder.h"
#include "passes/options.h"

namespace hone {

/// Stores in one block to every part of one object, none of which is read or written again before the last.
struct StoreGroup {
  Value parent;
  Operands values;  // by part
  Value last;
};

struct StoreGroupFilter {
  bool aggregates_only = false;
};

/// Replaces each group by one store, at the place of its last, of what `whole_value` makes; null leaves the group.
/// That store may complete a group for the enclosing object in turn.
Changes join_stores(Module& m, Block block, StoreGroupFilter filter,
                    const std::function<Value(const StoreGroup&, Builder&)>& whole_value);

}  // namespace hone
