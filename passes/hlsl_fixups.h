// The rewrites that only legalizing HLSL needs.
#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// Gives each deref the storage class and layout of what it now leads into, converting what is loaded and stored.
Changes retype_pointers(Module& m, Func fn);
/// What a phi or select chooses among, through further phis and selects; nothing that is undefined.
SmallVector<Value> resources_behind(const Module& m, Value choice);
/// An atomic takes its image by pointer, which would keep a local that holds one in memory. It is made to take the
/// image's value, until the next function finds where that came from.
Changes detach_texel_pointers(Module& m, Func fn);
/// Loads a resource from its own variable where it was extracted from a loaded array, or where every way into a phi or
/// select brings the same one.
Changes name_resources_directly(Module& m, Func fn);
/// Points InterpolateAt* at the input whose loaded value it was given.
Changes interpolate_inputs_in_place(Module& m, Func fn);
/// Front ends put an interlock round each ordered access, but a shader may enter one only once: several become one
/// that spans the entry point.
Changes merge_interlocks(Module& m, Func fn);
/// Makes one array of arrays of descriptors, which Vulkan does not have, and lays out a buffer's counter.
void mend_descriptors(Module& m);

}  // namespace hone
