#pragma once
#include <memory>

#include "ir/module.h"

namespace hone {

/// Builds the IR of a valid SPIR-V module, whose words are in the host's byte order.
/// Throws InputError for the damage that it notices; finding all of it is the validator's job.
std::unique_ptr<Module> lift(Words words);

}  // namespace hone
