#pragma once
#include <gtest/gtest.h>

#include "tests/support/tools.h"

namespace hone::test {

/// A shader whose opening comment says what must come of it; docs/testing.md lists the lines.
struct ShaderCase {
  explicit ShaderCase(const fs::path& path);

  /// Nothing if the installed tools are too old for it. Throws if they are not, and still reject it.
  std::optional<Binary> compile(glsl::DebugInfo debug = glsl::DebugInfo::None) const;
  /// Its target environment, and these flags.
  Options options(std::vector<std::string> flags = {}) const;

  fs::path path;
  std::string target_env = "vulkan1.3";
  Binary expected;
  std::vector<std::pair<std::string, std::string>> checks;  // a word such as `keeps`, and its text
};

/// Those of shaders/cases and tests/traps.
std::vector<fs::path> case_files();
inline std::string name_of_file(const testing::TestParamInfo<fs::path>& test) {
  return identifier(test.param.filename());
}

}  // namespace hone::test
