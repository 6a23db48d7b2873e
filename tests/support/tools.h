// What the tests share: scratch folders, the Khronos tools, and the optimizer with every check on.
#pragma once
#include <filesystem>
#include <spirv-hone/hone.hpp>
#include <string>
#include <vector>

#include "frontend/glsl/compiler.h"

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
Binary to_words(const std::string& bytes);
/// The files of a source folder that are shaders, or have this extension, sorted.
std::vector<fs::path> source_files(const std::string& folder, const std::string& extension = "");

struct Outcome {
  int status;
  std::string out, err;
};
Outcome run_shell(const std::string& command, const ScratchFolder& folder);

/// These throw if the tool fails. `stage` is a file extension such as "comp".
Binary compile_glsl(const std::string& source, const std::string& stage, const std::string& target_env = "vulkan1.2",
                    glsl::DebugInfo debug = glsl::DebugInfo::None);
/// GLSL or assembly.
Binary compile_example(const fs::path& path, const std::string& target_env = "vulkan1.2",
                       glsl::DebugInfo debug = glsl::DebugInfo::None);
Binary assemble(const std::string& text, const std::string& target_env = "spv1.5");
std::string disassemble(const Binary& words);
/// Validates the input, the IR after each pass, and the output.
Binary optimized(const Binary& words, Options options = {});
Options only_passes(const std::vector<std::string>& passes);
/// Throws if one is refused.
Options with_flags(const std::vector<std::string>& flags);
/// Instructions in functions, less lines and debug information.
size_t code_size(const Binary& words);
/// Whether the installed glslang and SPIRV-Tools are too old for newer extensions and for debug information.
bool has_old_tools();

size_t count(const std::string& text, const std::string& part);
/// A name for a parameterized test.
std::string identifier(std::string text);

}  // namespace hone::test
