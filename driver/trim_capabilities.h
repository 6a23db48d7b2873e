#pragma once
#include <spirv-hone/hone.hpp>

namespace hone {

/// Removes the capabilities that the module does not need, among those that spirv-opt trims, and the extensions that
/// only served them. A module that is to be linked keeps all of its own, for what it will be linked with.
void trim_capabilities(std::vector<uint32_t>& words, const Options& options);

}  // namespace hone
