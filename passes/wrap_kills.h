#pragma once
#include "ir/module.h"

namespace hone {

/// In each function that can be called from a continue construct, replaces OpKill and OpTerminateInvocation by a call
/// of a function that does only that, and a return. The rest of such a function can then be inlined there.
/// Skips: functions that return what cannot be undefined.
void wrap_kills(Module& m);

}  // namespace hone
