#pragma once
#include "driver/cli/arguments.h"

namespace hone::cli {

constexpr int kBadInput = 1;
constexpr int kOurFault = 3;

/// Does all that the arguments ask for, and returns the exit status. A bad file does not stop the others.
/// Throws UserError for what is wrong with the batch as a whole.
int run_batch(const Arguments& arguments);

}  // namespace hone::cli
