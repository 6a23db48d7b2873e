// Runs the examples and cases on a Vulkan device, before and after optimization.
#include <set>

#include "tests/support/device.h"
#include "tests/support/shader_case.h"

namespace hone::test {
namespace {

class Examples : public testing::TestWithParam<fs::path> {};

TEST_P(Examples, ComputeTheSame) {
  const Binary input = compile_example(GetParam());
  const Binary expected = Device::get().compute(input);
  ASSERT_NE(expected[0], 0U);
  for (const std::string flag : {"-O", "-Os",
                                 "--passes=inline-calls,split-var-copies,split-struct-vars,split-array-vars,lower-vars-"
                                 "to-ssa,opt-deref,lower-var-copies"})
    EXPECT_EQ(Device::get().compute(optimized(input, with_flags({flag}))), expected) << flag;
}

INSTANTIATE_TEST_SUITE_P(All, Examples, testing::ValuesIn(source_files("shaders", ".comp")), name_of_file);

std::vector<fs::path> cases_that_run() {
  std::vector<fs::path> files = case_files();
  std::erase_if(files, [](const fs::path& file) { return ShaderCase(file).expected.empty(); });
  return files;
}

class Cases : public testing::TestWithParam<fs::path> {};

TEST_P(Cases, GiveTheExpectedWords) {
  const ShaderCase c(GetParam());
  const std::optional<Binary> input = c.compile();
  if (!input) GTEST_SKIP() << "needs newer tools";
  Device& device = Device::get();
  const auto run = [&](const Binary& module) {
    Binary words = device.compute(module);
    words.resize(c.expected.size());
    return words;
  };
  if (device.is_old_lavapipe() && (count(disassemble(*input), "OpCapability") > 1 || run(*input) != c.expected))
    GTEST_SKIP() << "needs a newer lavapipe";
  ASSERT_EQ(run(*input), c.expected) << "unoptimized";

  std::vector<std::string> flags = {"--passes=", "-O", "-Os"};
  for (const PassDescription& pass : list_passes()) flags.push_back("--passes=" + std::string(pass.name));
  std::set<Binary> seen;
  for (const std::string& flag : flags) {
    const Binary output = optimized(*input, c.options({flag}));
    if (!seen.insert(output).second) continue;
    EXPECT_EQ(run(output), c.expected) << flag;
  }
}

INSTANTIATE_TEST_SUITE_P(All, Cases, testing::ValuesIn(cases_that_run()), name_of_file);

TEST(Stages, StillMatchAfterTheirBlocksAreSplit) {
  const fs::path folder = fs::path(HONE_SOURCE_DIR) / "shaders";
  const Binary vertex = compile_example(folder / "split_per_member_structs.vert");
  const Binary fragment = compile_example(folder / "split_per_member_structs.frag");
  Binary expected = {50, 3, 7, 6, 10};
  expected.resize(Dispatch().result_words);
  EXPECT_EQ(Device::get().draw({vertex, fragment}, 1).results, expected);
  for (const Options& split :
       {only_passes({"split-per-member-structs"}), only_passes({"split-per-member-structs", "O"})}) {
    EXPECT_EQ(count(disassemble(optimized(vertex, split)), "OpTypeStruct"), 0U);
    EXPECT_EQ(Device::get().draw({optimized(vertex, split), optimized(fragment, split)}, 1).results, expected);
  }
}

}  // namespace
}  // namespace hone::test
