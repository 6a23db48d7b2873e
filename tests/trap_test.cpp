// What the disassembly shows of each case and trap, with and without debug information.
#include "tests/support/shader_case.h"

namespace hone::test {
namespace {

void expect_holds(const std::string& word, const std::string& text, const std::string& output) {
  if (word == "keeps" || word == "drops") {
    EXPECT_EQ(count(output, text) != 0, word == "keeps");
  } else if (word == "count") {
    EXPECT_EQ(count(output, text.substr(text.find(' ') + 1)), std::stoul(text));
  } else {
    ASSERT_EQ(word, "order");
    const size_t bar = text.find(" | ");
    const size_t later = output.find(text.substr(bar + 3));
    EXPECT_NE(later, std::string::npos);
    EXPECT_LT(output.find(text.substr(0, bar)), later);
  }
}

class Trap : public testing::TestWithParam<fs::path> {};

TEST_P(Trap, IsAvoided) {
  const ShaderCase c(GetParam());
  const std::optional<Binary> input = c.compile();
  if (!input) GTEST_SKIP() << "needs newer tools";
  const std::string output = disassemble(optimized(*input, c.options()));
  for (const auto& [word, text] : c.checks) {
    SCOPED_TRACE(testing::Message() << word << ": " << text << "\n" << output);
    expect_holds(word, text, output);
  }
  EXPECT_NO_THROW(optimized(*input, c.options({"-Os"})));
  for (const PassDescription& pass : list_passes())
    EXPECT_NO_THROW(optimized(*input, c.options({"--passes=" + std::string(pass.name)}))) << pass.name;
}

TEST_P(Trap, GetsTheSameCodeWithDebugInformation) {
  const ShaderCase c(GetParam());
  if (c.path.extension() == ".spvasm" || has_old_tools()) return;
  for (const glsl::DebugInfo debug : {glsl::DebugInfo::Lines, glsl::DebugInfo::VariablesAndSource}) {
    const Binary input = compile_example(c.path, c.target_env, debug);
    if (optimize(input, c.options({"--passes="})).status == Status::BadInput) continue;  // glslang's fault
    EXPECT_EQ(code_size(optimized(input, c.options())),
              code_size(optimized(input, c.options({"--strip-debug", "-O"}))));
  }
}

INSTANTIATE_TEST_SUITE_P(All, Trap, testing::ValuesIn(case_files()), name_of_file);

}  // namespace
}  // namespace hone::test
