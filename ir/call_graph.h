#pragma once
#include "ir/module.h"

namespace hone {

/// The functions that have a body, each after those that it calls. A cycle, which only kernels can have, is cut
/// anywhere.
std::vector<Func> callees_first(Module& m);

inline Func callee_of(const Module& m, Value call) { return Func(m.operand(call, 0)); }
inline Func function_holding(const Module& m, Value inst) { return m.function_of(m.block_of(inst)); }
/// Whether anything but calls in this module can reach `v`, a function or global variable: it is an entry point,
/// is linked, or a decoration names it.
bool is_visible_outside(const Module& m, Value v);
/// Whether calls are the function's only uses, so that its signature may change and it goes with the last of them.
bool is_only_called(const Module& m, Func fn);
/// Whether the function runs at most once in an invocation: it is an entry point that nothing else can call.
bool runs_once(const Module& m, Func fn);
/// Instructions that will be written for `inst`, roughly.
uint32_t instruction_cost(const Module& m, Value inst);
/// The same for all of a function's blocks.
uint32_t function_cost(Module& m, Func fn);

}  // namespace hone
