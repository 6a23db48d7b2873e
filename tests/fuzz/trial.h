#pragma once
#include "tests/fuzz/choices.h"
#include "tests/support/tools.h"

namespace hone::test {

/// A random shader, how it is compiled and optimized, and what it is run on.
struct Trial {
  explicit Trial(uint32_t seed);

  std::string source() const;
  /// Empty if every way of optimizing gives valid IR after each pass, valid output, and the input's results.
  std::string fault() const;
  /// Leaves the smallest shader and fewest flags found that still give a fault.
  void shrink();
  /// The shader, under a comment with the command and the fault.
  std::string describe() const;

  std::vector<uint32_t> choices;
  std::string target_env;
  glsl::DebugInfo debug;
  std::vector<std::vector<std::string>> commands;  // each a list of flags
  std::vector<Binary> inputs;
};

}  // namespace hone::test
