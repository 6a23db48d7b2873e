#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// Folds casts and `ptr_as_array`, after recovering both from 64-bit arithmetic on buffer addresses.
/// A cast that changes nothing goes, one that changes only the stride is bypassed by all but `ptr_as_array`, and a
/// cast of a cast or to a first member folds. A step of 0 goes. A step from an array element or from another step
/// adds to its index.
/// Skips: unequal strides; steps from a vector component or matrix column; sums that might wrap.
/// Keeps: every access, with its alignment.
[[nodiscard]] Changes opt_deref(Module& m, Func fn);

/// Turns the steps that opt_deref() recovered back into arithmetic, so that it can be simplified further.
[[nodiscard]] Changes lower_integer_steps(Module& m, Func fn);

}  // namespace hone
