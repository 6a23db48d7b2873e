#pragma once
#include <string>
#include <vector>

namespace hone::cli {

/// The arguments in a response or -Oconfig file. White space separates them, and quotes group them. `#` at the start
/// of one begins a comment. Backslashes are themselves, as in Windows paths, but before a double quote or a bare space.
/// Throws UserError.
std::vector<std::string> read_arguments(const std::string& path);

}  // namespace hone::cli
