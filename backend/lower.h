#pragma once
#include <vector>

#include "ir/module.h"

namespace hone {

struct LowerOptions {
  /// Write a load that only feeds a store as OpCopyMemory: valid and smaller, but rare in what drivers usually see.
  bool use_copy_memory = false;
};

/// Writes the module as SPIR-V of its own version. It is changed on the way, and of no further use.
std::vector<uint32_t> lower(Module& m, LowerOptions options = {});

}  // namespace hone
