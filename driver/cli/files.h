// Reading and writing modules. "-" is standard input or output. Failures throw UserError, without the file's name.
#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace hone::cli {

std::vector<uint32_t> read_module(const std::string& path);
/// A regular file is replaced in one step, so it holds either all of the old content or all of the new, and keeps
/// its permissions. A link is followed. Devices and pipes are simply written to.
void write_module(const std::string& path, std::span<const uint32_t> words);

}  // namespace hone::cli
