// Damaged modules, and modules at and past the limits.
#include <gtest/gtest.h>
#include <pthread.h>

#include <functional>
#include <random>

#include "frontend/decoder.h"
#include "tests/support/tools.h"

namespace hone::test {
namespace {

const fs::path kShaders = fs::path(HONE_SOURCE_DIR) / "shaders";

std::string compute_shader(const std::string& declarations, const std::string& body,
                           const std::string& functions = "") {
  return R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%Main = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%two = OpConstant %uint 2
%open = OpSpecConstantTrue %bool
%pShared = OpTypePointer Workgroup %uint
%counter = OpVariable %pShared Workgroup
)" + declarations +
         "\n%main = OpFunction %void None %Main\n%entry = OpLabel\n" + body + "\nOpFunctionEnd\n" + functions;
}

// `#` stands for each number below `count` in turn, and `+` for the one after it.
std::string repeated(const std::string& pattern, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) {
    for (const char c : pattern)
      text += c == '#' ? std::to_string(i) : c == '+' ? std::to_string(i + 1) : std::string(1, c);
  }
  return text;
}

const std::string kCount = " = OpAtomicIIncrement %uint %counter %one %zero\n";

Binary nested_types(int depth) {
  const std::string n = std::to_string(depth);
  return assemble(
      compute_shader("%t0 = OpTypeFloat 32\n%c0 = OpConstant %t0 1\n" +
                         repeated("%t+ = OpTypeArray %t# %one\n%c+ = OpConstantComposite %t+ %c#\n", depth) +
                         "%pOwn = OpTypePointer Function %t" + n + "\n%pAll = OpTypePointer Workgroup %t" + n +
                         "\n%all = OpVariable %pAll Workgroup",
                     "%own = OpVariable %pOwn Function %c" + n +
                         "\nOpCopyMemory %all %own\nOpControlBarrier %two %two %zero\n%x = OpLoad %t" + n +
                         " %all\nOpStore %all %x Volatile\nOpReturn"),
      "spv1.3");
}

Binary nested_selections(int depth) {
  return assemble(compute_shader("", "OpBranch %in0\n" +
                                         repeated("%in# = OpLabel\n%c#" + kCount +
                                                      "%b# = OpIEqual %bool %c# %one\nOpSelectionMerge %out# "
                                                      "None\nOpBranchConditional %b# %in+ %out#\n",
                                                  depth) +
                                         "%in" + std::to_string(depth) + " = OpLabel\nOpReturn\n" +
                                         repeated("%out# = OpLabel\nOpReturn\n", depth)),
                  "spv1.3");
}

// Half a megabyte is what a new thread gets on macOS; Windows gives one megabyte.
Result on_small_stack(const Binary& words, const Options& options) {
#ifdef __SANITIZE_ADDRESS__
  constexpr size_t kStack = size_t{8} << 20U;  // its frames are several times as large
#else
  constexpr size_t kStack = size_t{512} << 10U;
#endif
  Result result;
  std::function<void()> work = [&] { result = optimize(words, options); };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStack);
  pthread_t thread{};
  const auto start = [](void* function) -> void* {
    return (*static_cast<std::function<void()>*>(function))(), nullptr;
  };
  if (pthread_create(&thread, &attributes, start, &work) != 0) throw std::runtime_error("cannot start a thread");
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return result;
}

const Options kUnchecked = with_flags({"--skip-validation", "--skip-output-validation"});

TEST(Limits, WhatIsWithinThemNeedsLittleStack) {
  constexpr int kLong = 20000;
  const std::string last = std::to_string(kLong);
  const std::vector<Binary> chains = {
      nested_selections(1023),
      assemble(compute_shader("", "%v0" + kCount + repeated("%v+ = OpIMul %uint %v# %v#\n", kLong) +
                                      "OpAtomicStore %counter %one %zero %v" + last + "\nOpReturn"),
               "spv1.3"),
      assemble(compute_shader(
                   "%s0 = OpSpecConstant %uint 1\n" + repeated("%s+ = OpSpecConstantOp %uint IAdd %s# %one\n", kLong),
                   "OpAtomicStore %counter %one %zero %s" + last + "\nOpReturn"),
               "spv1.3"),
      assemble(compute_shader("%pOwn = OpTypePointer Function %uint",
                              "%own = OpVariable %pOwn Function %one\nOpBranch %b0\n" +
                                  repeated("%b# = OpLabel\nOpSelectionMerge %b+ None\nOpBranchConditional %open %a# "
                                           "%b+\n%a# = OpLabel\n%c#" +
                                               kCount + "OpBranch %b+\n",
                                           kLong) +
                                  "%b" + last +
                                  " = OpLabel\n%x = OpLoad %uint %own\nOpAtomicStore %counter %one %zero %x\nOpReturn"),
               "spv1.3"),
      assemble(
          compute_shader("", "%r = OpFunctionCall %void %f0\nOpReturn",
                         repeated("%f# = OpFunction %void None %Main\n%l# = OpLabel\n%c#" + kCount +
                                      "%r# = OpFunctionCall %void %f+\nOpReturn\nOpFunctionEnd\n",
                                  kLong) +
                             "%f" + last + " = OpFunction %void None %Main\n%end = OpLabel\nOpReturn\nOpFunctionEnd"),
          "spv1.3")};
  for (size_t i = 0; i < chains.size(); ++i) EXPECT_EQ(on_small_stack(chains[i], kUnchecked).message, "") << i;
  for (const std::string flag :
       {"-O", "-Os", "--print-ir", "--legalize-hlsl", "--passes=split-var-copies,split-array-vars,lower-var-copies"})
    EXPECT_EQ(on_small_stack(nested_types(511), with_flags({flag})).message, "") << flag;
  EXPECT_EQ(on_small_stack(nested_selections(200), {}).message, "");
}

TEST(Limits, WhatIsPastThemIsRefusedByName) {
  Binary sparse = nested_selections(1);
  sparse[3] = 0x400000;
  for (const Options& options : {Options(), kUnchecked}) {
    EXPECT_EQ(on_small_stack(nested_types(30000), options).message, "types are nested deeper than the limit of 512");
    EXPECT_EQ(on_small_stack(nested_selections(1024), options).message,
              "control flow is nested deeper than the limit of 1023");
    EXPECT_EQ(optimize(sparse, options).message,
              "the id bound 4194304 is past the limit of 4194303; see --max-id-bound");
    EXPECT_EQ(optimize(sparse, options).status, Status::BadInput);
  }
  EXPECT_EQ(optimize(sparse, with_flags({"--max-id-bound=4194304"})).message, "");
}

TEST(Limits, UnsupportedExtensionsAreRefusedByName) {
  for (const auto& [capability, extension] : {std::pair{kCapabilityLongComposites, "SPV_INTEL_long_composites"},
                                              std::pair{kCapabilitySpecConditional, "SPV_INTEL_function_variants"},
                                              std::pair{kCapabilityFunctionVariants, "SPV_INTEL_function_variants"}}) {
    Binary words = nested_selections(1);
    words.insert(words.begin() + Decoder::kHeaderWords, {2U << 16U | OpCapability, capability});
    const Result result = optimize(words, {});
    EXPECT_EQ(result.status, Status::BadInput);
    EXPECT_TRUE(result.message.starts_with(std::string(extension) + " is not supported")) << result.message;
  }
}

TEST(Damage, MalformedStructureIsRefusedWithoutValidation) {
  const std::string selection = "OpSelectionMerge %end None\nOpBranchConditional %open %arm %end\n%arm = OpLabel\n";
  const std::vector<std::string> bodies = {
      "%x = OpIAdd %uint %one %one",
      "%x = OpIAdd %uint %one %missing\nOpReturn",
      "%x = OpIAdd %uint %one %uint\nOpReturn",
      "%x = OpIAdd %one %one %one\nOpReturn",
      "%x = OpLoad %uint %one\nOpReturn",
      "%x = OpCompositeExtract %uint %one 3\nOpReturn",
      "%x = OpAccessChain %pShared %counter %one\nOpReturn",
      "%x = OpFunctionCall %void %one\nOpReturn",
      "%x = OpFunctionCall %void %main %one\nOpReturn",
      "%x = OpVariable %uint Function\nOpReturn",
      "%x = OpTypeFloat 32\nOpReturn",
      "OpReturnValue %one",
      "OpBranch %one",
      "OpBranch %entry",
      "OpReturn\nOpReturn",
      "OpBranch %again\n%again = OpLabel\nOpBranch %again",
      "OpBranchConditional %open %a %b\n%a = OpLabel\nOpReturn\n%b = OpLabel\nOpReturn",
      selection + "%x" + kCount + "OpBranch %end\n%end = OpLabel\n%y = OpIAdd %uint %x %x\nOpReturn",
      selection + "OpBranch %end\n%end = OpLabel\n%x = OpPhi %uint %one %arm\nOpReturn",
      selection + "OpBranch %end\n%end = OpLabel\n%x = OpPhi %uint %one %arm %one %one\nOpReturn"};
  for (const std::string& body : bodies) {
    const Result result = optimize(assemble(compute_shader("", body), "spv1.3"), with_flags({"--skip-validation"}));
    EXPECT_EQ(result.status, Status::BadInput) << body << "\n" << result.message;
  }
}

TEST(Damage, AWrongWordIsRefusedInOneLineOrIsHarmless) {
  std::mt19937 random(1);
  for (const std::string name : {"lower_vars_to_ssa.comp", "inline_calls.comp", "lighting.frag"}) {
    const Binary input = compile_example(kShaders / name);
    int refused = 0;
    for (int trial = 0; trial < 300; ++trial) {
      Binary damaged = input;
      damaged[Decoder::kHeaderWords + random() % (damaged.size() - Decoder::kHeaderWords)] = random() % input[3];
      const Result result = optimize(damaged, with_flags({trial % 2 == 0 ? "-O" : "--skip-validation"}));
      ASSERT_NE(result.status, Status::InternalError) << result.message;
      ASSERT_EQ(count(result.message, "\n"), 0U) << result.message;
      refused += result.status == Status::BadInput ? 1 : 0;
    }
    EXPECT_GT(refused, 100);
  }
}

TEST(Damage, TruncationIsRefusedWithNoValidationAtAll) {
  const Binary input = compile_example(kShaders / "lighting.frag");
  for (size_t size = 0; size < input.size(); size += 7)
    EXPECT_EQ(optimize(std::span(input).first(size), kUnchecked).status, Status::BadInput) << size;
}

}  // namespace
}  // namespace hone::test
