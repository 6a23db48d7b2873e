#pragma once
#include <memory>

#include "ir/module.h"

namespace hone {

struct LiftOptions {
  uint32_t max_id_bound = 0x3FFFFF;
  bool handles_are_values = false;  // see Features
};

/// Builds the IR of a SPIR-V module, whose words are in the host's byte order. It is safe on any input: it throws
/// LimitError past a limit, and InputError for damage to the structure. Finding other faults is the validator's job.
std::unique_ptr<Module> lift(Words words, const LiftOptions& options = {});

}  // namespace hone
