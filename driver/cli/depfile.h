#pragma once
#include <string>
#include <vector>

namespace hone::cli {

/// A line that Make and Ninja read as: `target` depends on `files`. Throws UserError for a name with a line break.
std::string make_rule(const std::string& target, const std::vector<std::string>& files);

}  // namespace hone::cli
