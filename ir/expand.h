// Rewriting what the IR has and SPIR-V lacks, and taking whole-object accesses apart. For passes and the backend.
#pragma once
#include "ir/builder.h"

namespace hone {

using Instructions = SmallVector<Value, 16>;

/// Replaces a load or store of a composite of known size by one for each part, which it appends to `parts`.
/// A copy is expanded at its first wildcard, or else split.
void expand_access(Module& m, Value inst, Instructions& parts);
/// Replaces a copy by one for each element at its wildcard number `which`, counted from the root.
void expand_wildcard(Module& m, Value copy, uint32_t which, Instructions& parts);
/// Replaces a copy of a struct by one for each member, or makes a copy of an array or matrix one of `[*]`.
void split_copy(Module& m, Value copy, Instructions& parts);
/// Whether a copy between these is `a[*] = b[*]`, and could as well be `a = b`.
bool can_trim_wildcards(const Module& m, Value target, Value source);
/// Rewrites it so, as often as that applies.
void trim_wildcards(Module& m, Value copy);
/// Replaces a copy by loads and stores: one of each, unless it has a wildcard that cannot be trimmed.
void lower_copy(Module& m, Value copy);
/// How many leaves the access reaches, through all of its wildcards.
uint64_t leaves_accessed(const Module& m, Value pointer);

/// What OpCopyLogical does, with extracts and constructs.
Value convert_by_parts(Module& m, Builder& b, Value value, Type type);
/// Replaces a `ptr_as_array` that came from integer arithmetic by integer arithmetic.
void lower_integer_step(Module& m, Value step);
/// Lowers the copies of a block, after joining each run of them that covers a whole object. Returns how many.
uint32_t lower_copies(Module& m, Block block);

}  // namespace hone
