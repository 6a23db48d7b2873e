#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// Inlines the calls in `fn` that pay: the callee has no other caller, is small, folds under its constant arguments,
/// or keeps a variable of the caller in memory. With `inline_everything`, all calls, until `fn` reaches a size budget.
/// A callee goes with its last call.
/// Skips: DontInline; in a continue construct, callees that can end other than by returning; what would nest too
/// deeply.
[[nodiscard]] Changes inline_calls(Module& m, Func fn, const PassOptions& options);

/// Whether `fn` has one call and will most likely be inlined there, so that optimizing it first would be wasted.
[[nodiscard]] bool awaits_inlining(const Module& m, Func fn);

}  // namespace hone
