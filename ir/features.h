#pragma once
#include "ir/module.h"

namespace hone {

/// Updates `m.features` for a capability, execution mode, struct or global variable. Capabilities must come before
/// types.
void note_features(Module& m, Value declaration);

}  // namespace hone
