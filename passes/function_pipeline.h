#pragma once
#include "passes/pass_runner.h"

namespace hone {

/// Runs the passes that work within one function until they find nothing more.
void optimize_function(PassRunner& runner, Func fn);

}  // namespace hone
