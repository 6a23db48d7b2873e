#pragma once
#include "ir/module.h"

namespace hone {

constexpr uint32_t kNeverSpeculate = 1U << 20U;

/// Roughly the GPU instructions that running `inst` where it was not needed wastes: 0 for what only renames
/// registers, and kNeverSpeculate if it may not run there at all.
uint32_t speculation_cost(const Module& m, Value inst);

}  // namespace hone
