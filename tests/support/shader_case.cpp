#include "tests/support/shader_case.h"

#include <sstream>

#include "driver/spirv_validator.h"

namespace hone::test {

ShaderCase::ShaderCase(const fs::path& path) : path(path) {
  std::istringstream lines(read_file(path));
  for (std::string line; std::getline(lines, line) && (line.starts_with(';') || line.starts_with("//"));) {
    line.erase(0, line.find(' ') + 1);
    const size_t colon = line.find(": ");
    if (colon == std::string::npos || line.find(' ') < colon) continue;
    const std::string word = line.substr(0, colon);
    std::istringstream text(line.substr(colon + 2));
    if (word == "env") {
      target_env = text.str();
    } else if (word == "expect") {
      for (uint32_t value = 0; text >> value;) expected.push_back(value);
    } else {
      checks.emplace_back(word, text.str());
    }
  }
}

std::optional<Binary> ShaderCase::compile(glsl::DebugInfo debug) const {
  try {
    Binary words = compile_example(path, target_env, debug);
    require_valid(words, options());
    return words;
  } catch (const std::runtime_error&) {
    if (!has_old_tools()) throw;
    return std::nullopt;
  }
}

Options ShaderCase::options(std::vector<std::string> flags) const {
  flags.push_back("--target-env=" + target_env);
  return with_flags(flags);
}

std::vector<fs::path> case_files() {
  std::vector<fs::path> files = source_files("shaders/cases");
  for (const fs::path& trap : source_files("tests/traps")) files.push_back(trap);
  return files;
}

}  // namespace hone::test
