#pragma once
#include <cstdint>
#include <vector>

namespace hone {

/// Renumbers ids by hashes of what they stand for, so that like things get like ids in different modules, and a set of
/// modules compresses better. Names and other debug information play no part. The bound grows, to `limit` at most.
void canonicalize_ids(std::vector<uint32_t>& words, uint32_t limit);

}  // namespace hone
