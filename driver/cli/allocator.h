#pragma once

namespace hone::cli {

/// Hands `new` to mimalloc from now on, if the program was built with it. Most of a long run is the validator
/// allocating, but loading mimalloc costs one small shader more than it saves. Call it before any thread starts.
void use_fast_allocator();

}  // namespace hone::cli
