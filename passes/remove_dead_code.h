#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// Removes what no effect depends on: values, cycles of phis, stores to variables that are never read, and whole
/// selections and loops. A shader's loops are taken to end, as Vulkan requires.
/// Skips: the branches of kernels, which have no constructs; loops that cannot be left.
[[nodiscard]] Changes remove_dead_code(Module& m, Func fn);

}  // namespace hone
