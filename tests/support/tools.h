// What the tests share: scratch folders, the Khronos tools, and the optimizer with every check on.
#pragma once
#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "driver/optimizer.h"

namespace hone::test {

namespace fs = std::filesystem;
using Binary = std::vector<uint32_t>;

class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();
  fs::path operator/(const fs::path& name) const { return path_ / name; }

 private:
  fs::path path_;
};

std::string read_file(const fs::path& path);
void write_file(const fs::path& path, const std::string& content);
std::string to_bytes(const Binary& words);
/// The files of a source folder that have one of these extensions, sorted.
std::vector<fs::path> source_files(const std::string& folder, const std::vector<std::string>& extensions);

struct Outcome {
  int status;
  std::string out, err;
};
Outcome run_shell(const std::string& command, const ScratchFolder& folder);

/// These throw if the tool fails. `stage` is a file extension such as "comp".
Binary compile_glsl(const std::string& source, const std::string& stage,
                    const std::string& flags = "--target-env vulkan1.2");
Binary compile_example(const fs::path& path, const std::string& flags = "--target-env vulkan1.2");
Binary assemble(const std::string& text, const std::string& target_env = "spv1.5");
std::string disassemble(const Binary& words);
/// Validates the input, the IR after each pass, and the output.
Binary optimized(const Binary& words, Options options = {});
Options only_passes(const std::vector<std::string>& passes);

size_t count(const std::string& text, const std::string& part);
/// A name for a parameterized test.
std::string identifier(std::string text);

}  // namespace hone::test
