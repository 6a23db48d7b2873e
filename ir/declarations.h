// What must hold of types, constants and variables before anything may look into them. Each check throws InputError.
#pragma once
#include "ir/module.h"

namespace hone {

/// Walks over types and constants recurse, so this bounds the stack. SPIR-V lets structs nest 255 deep.
constexpr uint32_t kDeepestType = 512;

void check_type(const Module& m, Op op, OperandSpan operands);
void check_constant(const Module& m, Op op, Type type, OperandSpan operands);
void check_variable(const Module& m, Value variable);
/// Gives a pointer type that was announced its pointee.
void complete_forward_pointer(Module& m, Value pointer, Op op, OperandSpan operands);

}  // namespace hone
