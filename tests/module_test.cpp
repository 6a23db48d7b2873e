// Whole modules through the library.
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/tools.h"

namespace hone::test {
namespace {

const fs::path kShaders = fs::path(HONE_SOURCE_DIR) / "shaders";
const std::string kCompute = R"(#version 460
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_scalar_block_layout : require
layout(binding = 0) buffer Results { uint results[]; };
)";

class Example : public testing::TestWithParam<fs::path> {};

TEST_P(Example, ShrinksToAFixedPointAndPassesEachPassAlone) {
  const Binary input = compile_example(GetParam());
  const Binary once = optimized(input);
  EXPECT_LE(code_size(once), code_size(input));
  EXPECT_EQ(code_size(optimized(once)), code_size(once));
  EXPECT_EQ(optimized(input), once);
  Options for_size;
  for_size.favor_size = true;
  EXPECT_LE(optimized(input, for_size).size(), once.size());
  for (const PassDescription& pass : list_passes())
    EXPECT_NO_THROW(optimized(input, only_passes({std::string(pass.name)}))) << pass.name;
}

INSTANTIATE_TEST_SUITE_P(Module, Example, testing::ValuesIn(source_files("shaders")),
                         [](const auto& test) { return identifier(test.param.filename()); });

TEST(Module, EachDerefPassFiresOnItsExample) {
  for (const std::string name :
       {"split-var-copies", "split-struct-vars", "split-array-vars", "lower-vars-to-ssa", "opt-deref"}) {
    for (const std::string target : {"vulkan1.1", "vulkan1.2"}) {
      Options options = only_passes({name});
      options.collect_statistics = true;
      const Result result = optimize(compile_example(kShaders / (identifier(name) + ".comp"), target), options);
      const auto row = std::ranges::find(result.statistics.passes, name, &PassStatistics::name);
      ASSERT_EQ(result.message, "");
      EXPECT_GT(row->changes, 0U) << name << " " << target;
    }
  }
}

TEST(Module, KeepsItsVersionAndTakesEitherByteOrder) {
  for (uint32_t minor = 0; minor <= 6; ++minor) {
    Binary input = compile_example(kShaders / "lighting.frag", "spv1." + std::to_string(minor));
    const Binary output = optimized(input);
    EXPECT_EQ(output[1], 0x10000 + (minor << 8U));
    for (uint32_t& word : input) word = __builtin_bswap32(word);
    EXPECT_EQ(optimized(input), output);
  }
}

TEST(Module, ExhaustiveInliningLeavesNoCalls) {
  const Binary input = compile_example(kShaders / "inline_calls.comp");
  Options options;
  EXPECT_EQ(count(disassemble(optimized(input, options)), "OpFunctionCall"), 3U);
  options.inline_everything = true;
  EXPECT_EQ(count(disassemble(optimized(input, options)), "OpFunctionCall"), 0U);
}

TEST(Module, ExhaustiveInliningHasABudget) {
  std::string source = kCompute + "uint f0(uint x) { return x * results[1]; }\n";
  for (int i = 1; i <= 30; ++i)
    source += "uint f" + std::to_string(i) + "(uint x) { return f" + std::to_string(i - 1) + "(f" +
              std::to_string(i - 1) + "(x) ^ 5u); }\n";
  Options options;
  options.inline_everything = true;
  const Result result =
      optimize(compile_glsl(source + "void main() { results[0] = f30(results[2]); }", "comp"), options);
  EXPECT_EQ(result.message, "");
  EXPECT_LT(result.words.size(), 4'000'000U);
}

TEST(Module, AnyLayoutPassesUnlessRulesAreChosen) {
  const Binary input = compile_glsl(kCompute + R"(layout(binding = 1, scalar) buffer Packed { float a; vec3 b[2]; };
                                                  void main() { b[1].x = a; })",
                                    "comp");
  Options options;
  EXPECT_EQ(optimize(input, options).status, Status::Ok);
  options.target_env = "vulkan1.2";
  EXPECT_EQ(optimize(input, options).status, Status::BadInput);
  options.layout.scalar_block_layout = true;
  EXPECT_EQ(optimize(input, options).status, Status::Ok);
}

TEST(Module, NonUniformReachesTheAccessChainThroughACall) {
  const std::string text = disassemble(optimized(compile_glsl(kCompute + R"(
      layout(binding = 1) buffer Many { uint word; } many[];
      uint fetch(uint i) { return many[nonuniformEXT(i)].word; }
      void main() { results[0] = fetch(gl_LocalInvocationIndex); })",
                                                              "comp")));
  const size_t chain = text.rfind('%', text.rfind(" = OpAccessChain", text.rfind("%many")));
  EXPECT_EQ(count(text, "OpDecorate " + text.substr(chain, text.find(' ', chain) - chain) + " NonUniform"), 1U) << text;
}

TEST(Module, ASampledImageStaysInItsUsersBlock) {
  const std::string text = disassemble(optimized(compile_glsl(R"(#version 460
      layout(binding = 0) uniform texture2D image;
      layout(binding = 1) uniform sampler filtering;
      layout(location = 0) out vec4 color;
      void main() {
        color = textureLod(sampler2D(image, filtering), vec2(0), 0);
        if (color.a > 0.5) color = textureLod(sampler2D(image, filtering), color.xy, 0);
      })",
                                                              "frag")));
  EXPECT_EQ(count(text, "OpSampledImage"), 2U);
}

}  // namespace
}  // namespace hone::test
