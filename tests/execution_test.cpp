// Runs shaders on a Vulkan device before and after optimization.
#include <random>

#include "driver/spirv_validator.h"
#include "tests/fuzz/random_shader.h"
#include "tests/support/device.h"

namespace hone::test {
namespace {

class OnDevice : public testing::Test {
 protected:
  void SetUp() override {
    if (Device::get() == nullptr) GTEST_SKIP() << "there is no Vulkan device";
  }
};

class Examples : public OnDevice, public testing::WithParamInterface<fs::path> {};

TEST_P(Examples, ComputeTheSame) {
  const Binary input = compile_example(GetParam());
  const Binary expected = Device::get()->compute(input);
  ASSERT_NE(expected[0], 0U);
  EXPECT_EQ(Device::get()->compute(optimized(input)), expected);
  EXPECT_EQ(
      Device::get()->compute(optimized(input, {.passes = {}, .favor_size = true, .target_env = {}, .layout = {}})),
      expected);
  const Options splitting = only_passes({"inline-calls", "split-var-copies", "split-struct-vars", "split-array-vars",
                                         "lower-vars-to-ssa", "opt-deref", "lower-var-copies"});
  EXPECT_EQ(Device::get()->compute(optimized(input, splitting)), expected);
}

INSTANTIATE_TEST_SUITE_P(All, Examples, testing::ValuesIn(source_files("shaders", {".comp"})),
                         [](const auto& test) { return identifier(test.param.stem()); });

TEST_F(OnDevice, StagesStillMatchAfterTheirBlocksAreSplit) {
  const fs::path folder = fs::path(HONE_SOURCE_DIR) / "shaders";
  const Binary vertex = compile_example(folder / "split_per_member_structs.vert");
  const Binary fragment = compile_example(folder / "split_per_member_structs.frag");
  const Options split = only_passes({"split-per-member-structs"});
  Binary expected = {50, 3, 7, 6, 10};
  expected.resize(Device::kWords);
  EXPECT_EQ(Device::get()->draw(vertex, fragment), expected);
  EXPECT_EQ(count(disassemble(optimized(vertex, split)), "OpTypeStruct"), 0U);
  EXPECT_EQ(Device::get()->draw(optimized(vertex, split), optimized(fragment, split)), expected);
  EXPECT_EQ(Device::get()->draw(optimized(optimized(vertex, split)), optimized(optimized(fragment, split))), expected);
}

uint32_t setting(const char* name, uint32_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? static_cast<uint32_t>(std::stoul(text)) : otherwise;
}

class RandomShaders : public OnDevice, public testing::WithParamInterface<uint32_t> {};

TEST_P(RandomShaders, ComputeTheSame) {
  const uint32_t seed = GetParam();
  const std::string source = random_shader(seed);
  SCOPED_TRACE(source);
  const Binary input =
      compile_glsl(source, "comp", seed % 2 == 0 ? "--target-env vulkan1.2" : "--target-env vulkan1.0");

  if (!validate_spirv(input, {}).empty()) GTEST_SKIP() << "needs a newer glslang: this one's output is invalid";

  std::mt19937 random(seed);
  std::vector<Binary> inputs(6, Binary(16));
  for (Binary& words : inputs) {
    for (uint32_t& word : words) word = static_cast<uint32_t>(random() % 4 == 0 ? random() : random() % 16);
  }
  // Besides the default, one of the other modes or a random sequence of passes.
  Options other;
  other.favor_size = seed % 6 == 0;
  other.inline_everything = seed % 6 == 1;
  if (seed % 6 > 1) {
    const std::vector<PassDescription> passes = list_passes();
    other.passes.emplace();
    for (int i = 0; i < 30; ++i) other.passes->emplace_back(passes[random() % passes.size()].name);
  }
  const Binary usual = optimized(input);
  const Binary unusual = optimized(input, other);
  if (Device::get()->is_old_lavapipe()) GTEST_SKIP() << "the output is valid, but running it needs a newer lavapipe";
  const Binary expected = Device::get()->compute(input, inputs);
  EXPECT_TRUE(Device::get()->compute(usual, inputs) == expected) << "with the default pipeline";
  EXPECT_TRUE(Device::get()->compute(unusual, inputs) == expected) << "with " << testing::PrintToString(other.passes);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomShaders,
                         testing::Range(setting("HONE_FIRST_SEED", 0),
                                        setting("HONE_FIRST_SEED", 0) + setting("HONE_SEEDS", 60)),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace hone::test
