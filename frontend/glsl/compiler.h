// GLSL to SPIR-V, through glslang. It is built as a module of its own, which the program loads only if it has GLSL to
// compile: loading glslang takes longer than optimizing a typical shader.
#pragma once
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "frontend/glsl/stages.h"

namespace hone::glsl {

enum class DebugInfo : uint8_t { None, Lines, Variables, VariablesAndSource };

struct Settings {
  std::vector<std::string> include_folders;
  std::map<std::string, std::string> defines;
  std::string target_env;  // as spirv-opt names it; empty for Vulkan 1.0
  DebugInfo debug = DebugInfo::None;
};

/// The text of a file; nothing if there is no such file. It may throw for one that cannot be read.
using ReadFile = std::function<std::optional<std::string>(const std::string& path)>;

struct Source {
  std::string path, text;
  std::optional<Stage> stage;  // if not, `#pragma shader_stage` decides, or else the path
};

struct Compiled {
  std::vector<uint32_t> words;        // none after an error
  std::string messages;               // lines of `file:line: error: ...` or `warning`
  std::vector<std::string> includes;  // each once
};

/// Any number of threads may call it at once.
using Compile = Compiled(const Source& source, const Settings& settings, const ReadFile& read_file);
Compile compile;

/// The module exports a `Compile*` under this name.
constexpr const char* kExportedName = "hone_glsl_compile";

}  // namespace hone::glsl
