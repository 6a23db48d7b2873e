#pragma once
#include "passes/pass_runner.h"

namespace hone {

/// The default pipeline. The runner's options should have `split_eagerly` off.
void optimize(PassRunner& runner);

}  // namespace hone
