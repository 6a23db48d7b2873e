// Each of spirv-opt's flags through the real command line, beside spirv-opt itself where the meaning is shared.
#include <algorithm>
#include <regex>
#include <set>

#include "tests/support/command_line.h"

namespace hone::test {
namespace {

const std::string kShader = R"(#version 460
#extension GL_EXT_control_flow_attributes : require
layout(constant_id = 1) const int COUNT = 3;
layout(constant_id = 2) const bool FAST = false;
layout(constant_id = 3) const float IDLE = 0.5;
const int TWICE = COUNT * 2;
layout(binding = 0) uniform Used { vec4 tints[4]; };
layout(binding = 5) uniform sampler2D unused_image;
layout(location = 0) in vec4 used_input;
layout(location = 1) in vec4 unused_input;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 unwritten;
struct Pair { float a; float b[2]; };
float gain;
float pick(float x) { if (x < 0.0) return 1.0; return x; }
int step_or_discard() { if (used_input.w < 0.0) discard; return 1; }
void main() {
  gain = used_input.x;
  Pair p;
  p.a = gain * gain;
  p.b[1] = gain * gain;
  float sum = 1.0, dead = sin(gain);
  [[unroll]] for (int i = 0; i < 2; i++) sum += pick(p.a);
  for (int i = 0; i < TWICE; i += step_or_discard()) sum *= p.b[1];
  if (false) sum = cos(sum);
  if (FAST) sum = 2.0;
  vec4 copy[4] = tints;
  color = copy[int(sum)];
})";

// The matches of the pattern's last group.
std::multiset<std::string> found_in(const std::string& text, const std::string& pattern) {
  std::multiset<std::string> found;
  const std::regex expression(pattern);
  for (std::sregex_iterator match(text.begin(), text.end(), expression); match != std::sregex_iterator(); ++match)
    found.insert(match->str(match->size() - 1));
  return found;
}

class SpirvOptFlags : public CommandLine {
 protected:
  void SetUp() override { use(compile_glsl(kShader, "frag")); }
  void use(const Binary& module) const { put("in.spv", to_bytes(module)); }

  std::string ours(const std::string& flags) const {
    expect_success(flags + " in.spv -o ours.spv");
    return listing("ours.spv");
  }
  Outcome peer(const std::string& arguments) const { return run_shell("'" HONE_SPIRV_OPT "' " + arguments, folder); }
  std::string theirs(const std::string& flags) const {
    const Outcome outcome = peer(flags + " in.spv -o theirs.spv");
    EXPECT_EQ(outcome.status, 0) << flags << outcome.err;
    return listing("theirs.spv");
  }
  bool peer_has(const std::string& flag) const { return count(peer("--help").out, "  " + flag) != 0; }

  // Both tools leave the same matches, and not those that `baseline` leaves.
  void expect_same(const std::string& flags, const std::string& pattern,
                   const std::string& baseline = "--passes=") const {
    const auto found = found_in(ours(flags), pattern);
    EXPECT_EQ(found, found_in(theirs(flags), pattern)) << flags;
    EXPECT_NE(found, found_in(ours(baseline), pattern)) << flags;
  }
};

TEST_F(SpirvOptFlags, EachIsTakenOrRefusedByNameAndIsInTheTable) {
  const std::string table = read_file(fs::path(HONE_SOURCE_DIR) / "docs/spirv-opt.md");
  const auto flags = found_in(peer("--help").out, "\n  (--?[A-Za-z][-a-z0-9]*)");
  ASSERT_GT(flags.size(), 70U);
  for (const std::string& flag : flags) {
    const size_t row = table.find("`" + flag + (count(table, "`" + flag + "`") != 0 ? "`" : ""));
    ASSERT_NE(row, std::string::npos) << flag;
    const Outcome outcome = hone("in.spv -o out.spv " + flag);
    if (row > table.find("## Refused") && row < table.find("## Library")) {
      expect_refusal("in.spv -o out.spv " + flag + "=1", "'" + flag + "' of spirv-opt is not supported");
    } else if (flag != "-Oconfig") {
      EXPECT_TRUE(outcome.status == 0 || count(outcome.err, "'" + flag + "' needs a value") == 1) << outcome.err;
    }
  }
  expect_refusal("in.spv -o out.spv --merge-blocks=2", "takes no value");
  expect_refusal("in.spv -o out.spv --strip-debug=no", "takes no value");
  expect_refusal("in.spv -o out.spv --strip", "unknown option");
  expect_refusal("in.spv -o out.spv --scalar-replacement=many", "takes a number");
  expect_refusal("in.spv -o out.spv --max-id-bound=100", "from 4194303");
}

TEST_F(SpirvOptFlags, EachMappedFlagRemovesWhatItsNameSays) {
  struct Row {
    std::string before, flag, pattern;
    bool peer_agrees = true;
  };
  const std::string ssa = "--private-to-local --scalar-replacement=0 --ssa-rewrite";
  const std::vector<Row> rows = {{"", "--merge-return", "OpReturnValue"},
                                 {"", "--merge-blocks", "OpLabel"},
                                 {"", "--private-to-local", "OpVariable \\S+ Private"},
                                 {"", "--scalar-replacement", "OpAccessChain %_ptr_Function"},
                                 {"", "--scalar-replacement=0", "OpAccessChain %_ptr_Function"},
                                 {"", "--convert-local-access-chains", "OpAccessChain %_ptr_Function"},
                                 {"", "--ssa-rewrite", "OpLoad"},
                                 {"", "--eliminate-local-multi-store", "OpLoad"},
                                 {"", "--eliminate-local-single-store", "OpLoad", false},
                                 {"--private-to-local", "--eliminate-local-single-block", "OpLoad"},
                                 {"", "--eliminate-dead-branches", "Cos"},
                                 {"", "--cfg-cleanup", "OpLabel", false},
                                 {"", "--eliminate-dead-code-aggressive", "Sin|unused_image"},
                                 {"--merge-return", "--inline-entry-points-exhaustive", "OpFunctionCall %float"},
                                 {"--wrap-opkill", "--inline-entry-points-exhaustive", "OpFunctionCall %int", false},
                                 {"", "--copy-propagate-arrays", "OpAccessChain %_ptr_Function_v4float", false},
                                 {ssa, "--loop-unroll", "OpLoopMerge", false},
                                 {ssa, "--redundancy-elimination", "OpFMul"},
                                 {ssa, "--local-redundancy-elimination", "OpFMul"},
                                 {ssa + " --eliminate-dead-branches", "--if-conversion", "OpPhi"}};
  for (const auto& [before, flag, pattern, peer_agrees] : rows) {
    const std::string both = std::string(before).append(" ").append(flag);
    EXPECT_LT(found_in(ours(both), pattern).size(), found_in(ours("--passes= " + before), pattern).size()) << both;
    if (!peer_agrees || has_old_tools()) continue;
    EXPECT_LT(found_in(theirs(both), pattern).size(), found_in(theirs(before), pattern).size()) << both;
  }
  EXPECT_EQ(count(ours("--scalar-replacement=1"), "%p_a"), 0U);
  EXPECT_NE(count(ours("--scalar-replacement=2"), "%p_a"), 0U);
}

TEST_F(SpirvOptFlags, EachCleaningFlagRemovesItsKindOfWaste) {
  use(assemble(R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %in %out
OpExecutionMode %main OriginUpperLeft
OpDecorate %in Location 0
OpDecorate %out Location 0
%void = OpTypeVoid
%Main = OpTypeFunction %void
%float = OpTypeFloat 32
%int = OpTypeInt 32 1
%v4 = OpTypeVector %float 4
%zero = OpConstant %int 0
%two = OpConstant %int 2
%eight = OpConstant %int 8
%one = OpConstant %float 1
%twin = OpConstant %float 1
%idle = OpConstant %float 77
%Rows = OpTypeArray %v4 %eight
%pRows = OpTypePointer Input %Rows
%pRow = OpTypePointer Input %v4
%pLane = OpTypePointer Input %float
%pOut = OpTypePointer Output %float
%pTwin = OpTypePointer Output %float
%pOwn = OpTypePointer Private %float
%in = OpVariable %pRows Input
%out = OpVariable %pOut Output
%spare = OpVariable %pOwn Private
%main = OpFunction %void None %Main
%entry = OpLabel
%all = OpLoad %Rows %in
%row = OpCompositeExtract %v4 %all 1
%lost = OpCompositeInsert %v4 %one %row 2
%kept = OpCompositeInsert %v4 %twin %lost 0
%x = OpCompositeExtract %float %kept 0
%y = OpCompositeExtract %float %kept 1
%outer = OpAccessChain %pRow %in %two
%inner = OpAccessChain %pLane %outer %zero
%z = OpLoad %float %inner
%four = OpIMul %int %two %two
%w = OpConvertSToF %float %four
%a = OpFAdd %float %x %y
%b = OpFAdd %float %z %w
%c = OpFAdd %float %a %b
%d = OpFAdd %float %c %one
OpStore %out %d
OpReturn
OpFunctionEnd
%never = OpFunction %void None %Main
%start = OpLabel
OpReturn
OpFunctionEnd)",
               "spv1.3"));
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"--eliminate-dead-const", "OpConstant %float 77"},
      {"--eliminate-dead-functions", "OpFunctionEnd"},
      {"--eliminate-dead-variables", "OpVariable"},
      {"--eliminate-dead-inserts", "OpCompositeInsert"},
      {"--vector-dce", "OpCompositeInsert"},
      {"--eliminate-insert-extract", "OpCompositeExtract"},
      {"--simplify-instructions", "OpIMul"},
      {"--strength-reduction", "OpIMul"},
      {"--ccp", "OpFAdd %float %\\w+ %\\d+\n(?=.*OpFAdd %float %\\d+ %\\d+\n.*float_1)"},
      {"--unify-const", "OpConstant %float 1\n"},
      {"--remove-duplicates", "OpTypePointer Output"},
      {"--combine-access-chains", "OpAccessChain %\\w+ %\\w+ %int_0\n"},
      {"--reduce-load-size", "OpCompositeExtract %v4float"}};
  for (const auto& [flag, pattern] : rows) {
    const size_t before = found_in(listing("in.spv"), pattern).size();
    EXPECT_LT(found_in(ours(flag), pattern).size(), before) << flag;
    // spirv-opt's own leaves what it has cut loose for the next pass.
    const std::string sweep = flag == "--vector-dce" ? " --eliminate-dead-code-aggressive" : "";
    EXPECT_LT(found_in(theirs(flag + sweep), pattern).size(), before) << flag;
  }
}

TEST_F(SpirvOptFlags, OnlyNamedPassesRunAndInTheirOrder) {
  EXPECT_EQ(ours(""), ours("-O"));
  EXPECT_EQ(ours("--validate-after-all --target-env=vulkan1.2"), ours("-O"));
  EXPECT_NE(count(ours("--strip-debug"), "Sin"), 0U);
  EXPECT_LE(ours("-Os").size(), ours("-O").size());
  const std::string bake = " --freeze-spec-const ";
  const std::string set = " --set-spec-const-default-value 1:9 ";
  expect_same(set + bake, "OpConstant %int 9");
  EXPECT_EQ(count(ours(bake + set), "%int 9") + count(theirs(bake + set), "%int 9"), 0U);
  put("flags.cfg", "# promote\r\n--private-to-local\r\n\r\n--ssa-rewrite\t--ccp  \r\n");
  EXPECT_EQ(ours("--merge-return -Oconfig=flags.cfg --strip-debug"),
            ours("--merge-return --private-to-local --ssa-rewrite --ccp --strip-debug"));
  EXPECT_NE(count(hone("--time-report in.spv -o out.spv").err, "\nsimplify "), 0U);
}

TEST_F(SpirvOptFlags, PreserveWhatIsUnused) {
  expect_same("-O --preserve-bindings", "Binding \\d+", "-O");
  if (peer_has("--preserve-interface")) expect_same("--preserve-interface -O", "Location \\d+", "-O");
  expect_same("-O --preserve-spec-constants", "SpecId \\d+", "-O");
  const std::string listed = "%\\w+(?=.*\n *OpExecutionMode)";
  expect_same("-O --preserve-bindings", listed, "-O");
  expect_same("--remove-unused-interface-variables", listed);
}

TEST_F(SpirvOptFlags, SetFreezeAndFoldSpecializationConstants) {
  const std::string constants = "= (OpSpecConstant\\w* %\\w+.*)";
  expect_same("--set-spec-const-default-value '1:-4 2:true 3:0x1.8p1 99:1'", constants);
  expect_same("--set-spec-const-default-value='1:0x10'", constants);
  for (const std::string value : {"0x1p+128", "-0x1.8p+128", "-0", "1e-40"})
    expect_same("--set-spec-const-default-value 3:" + value, constants);
  expect_same("--eliminate-dead-const", "SpecId \\d+");
  expect_same("--freeze-spec-const", "OpSpecConstant\\w*|SpecId");
  expect_same("--freeze-spec-const --fold-spec-const-op-composite", "OpSpecConstant\\w*|OpConstant %int 6");
  for (const std::string value : {"1:1.5", "1:4294967296", "2:maybe"})
    expect_refusal("in.spv -o out.spv --set-spec-const-default-value " + value,
                   "'" + value.substr(2) + "' does not fit");
  for (const std::string value : {"3:", "x:1"})
    expect_refusal("in.spv -o out.spv --set-spec-const-default-value " + value, "takes pairs of ID:VALUE");
}

TEST_F(SpirvOptFlags, Strip) {
  use(compile_glsl(kShader, "frag", "vulkan1.2", glsl::DebugInfo::Lines));
  expect_same("--strip-debug", "OpName|OpMemberName|OpString|OpSource\\w*|OpLine|OpModuleProcessed");
  put("in.hlsl",
      "RWStructuredBuffer<float> b; float4 main(float4 p : POSITION) : SV_Target { b[0] = 1; return "
      "p; }");
  ASSERT_EQ(
      run_shell("'" HONE_GLSLANG "' -V -D -Od -S frag -e main -fhlsl_functionality1 in.hlsl -o in.spv", folder).status,
      0);
  for (const std::string flag : {"--strip-nonsemantic", "--strip-reflect"})
    expect_same(flag, "OpExtension.*|OpDecorateString|OpDecorateId");
}

TEST_F(SpirvOptFlags, CompactAndCanonicalizeIds) {
  const auto ids = [&] {
    std::map<std::string, uint32_t> by_name;
    const Binary words = to_words(file("ours.spv"));
    for (size_t at = 5; at < words.size(); at += words[at] >> 16U) {
      if ((words[at] & 0xFFFFU) == 5) by_name[reinterpret_cast<const char*>(&words[at + 2])] = words[at + 1];
    }
    return std::vector{by_name.at("color"), by_name.at("used_input"), by_name.at("Used"), by_name.at("COUNT")};
  };
  const std::string compact = ours("--canonicalize-ids --compact-ids");
  EXPECT_EQ(to_words(file("ours.spv"))[3], count(compact, " = Op") + 1);
  const auto dense = ids();
  EXPECT_EQ(code_size(to_words(file("ours.spv"))),
            code_size(optimized(to_words(file("in.spv")), with_flags({"--canonicalize-ids"}))));
  ours("--compact-ids --canonicalize-ids");
  const auto canonical = ids();
  std::string other = kShader;
  other.insert(other.find("  gain = "), "  color = vec4(extra());\n");
  use(compile_glsl(other.insert(other.find("layout("),
                                "layout(constant_id = 9) const uint MORE = 1;\nlayout(binding = 7) uniform Extra { "
                                "uvec2 e[MORE]; };\nuint extra() { return e[0].x; }\n"),
                   "frag"));
  ours("--compact-ids");
  EXPECT_NE(ids(), dense);
  ours("--canonicalize-ids");
  EXPECT_EQ(ids(), canonical);
}

TEST_F(SpirvOptFlags, TrimCapabilities) {
  use(compile_glsl(R"(#version 460
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      #extension GL_KHR_shader_subgroup_vote : require
      #extension GL_KHR_shader_subgroup_arithmetic : require
      #extension GL_ARB_shader_clock : require
      layout(binding = 0) writeonly uniform image2D image;
      layout(binding = 1) buffer Results { float16_t small; int64_t wide; float value; };
      void main() {
        if (false) value = float(double(value) * 2.0lf) + float(subgroupAll(value > 0)) + float(clock2x32ARB().x);
        imageStore(image, ivec2(wide), vec4(subgroupAdd(value) + float(small)));
      })",
                   "comp"));
  const std::string trimmed = ours("-O --trim-capabilities");
  EXPECT_EQ(found_in(trimmed, "OpCapability (\\w+)"),
            (std::multiset<std::string>{"Shader", "Int64", "GroupNonUniform", "GroupNonUniformArithmetic",
                                        "StorageBuffer16BitAccess", "StorageImageWriteWithoutFormat"}));
  EXPECT_EQ(count(trimmed, "SPV_KHR_shader_clock"), 0U);
  EXPECT_EQ(count(ours("--trim-capabilities -O"), "OpCapability Float64"), 1U);
  const Binary usual = to_words(file("in.spv"));
  for (const std::string name : {"tests/traps/built_in_changes_across_trace.rgen",
                                 "shaders/cases/ray_query_unused_result.frag", "tests/traps/emit_reads_outputs.geom"}) {
    if (has_old_tools()) break;
    use(compile_example(fs::path(HONE_SOURCE_DIR) / name));
    const std::string pattern = "OpCapability (RayTracingKHR|RayQueryKHR|Geometry)\n";
    EXPECT_EQ(found_in(ours("--trim-capabilities"), pattern), found_in(theirs("--trim-capabilities"), pattern));
  }
  use(usual);
  if (peer_has("--trim-capabilities"))
    expect_same("-O --trim-capabilities", R"(OpCapability (Float64|Int64|\w+Vote|\w+ClockKHR|StorageImage\w+))", "-O");
}

TEST_F(SpirvOptFlags, MaxIdBoundLetsSparseModulesIn) {
  Binary sparse = compile_glsl(kShader, "frag");
  sparse[3] = 5'000'000;
  use(sparse);
  for (const auto& [flag, status] : {std::pair("", 1), {"--max-id-bound=6000000", 0}}) {
    const std::string arguments = std::string(flag) + " --strip-debug in.spv -o out.spv";
    EXPECT_EQ(std::pair(hone(arguments).status, peer(arguments).status), std::pair(status, status));
  }
}

TEST_F(SpirvOptFlags, ValidatorFlagsAcceptWhatSpirvOptAccepts) {
  const auto buffer = [](const std::string& block) {
    return "#version 460\n#extension GL_EXT_scalar_block_layout : require\n" + block +
           " { float a; vec2 b; };\nvoid main() { a = b.x; }";
  };
  const std::string start = R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%Main = OpTypeFunction %void
%int = OpTypeInt 32 1
%A = OpTypeStruct %int
%B = OpTypeStruct %int
%b = OpConstantNull %B
%pA = OpTypePointer Function %A
%ppA = OpTypePointer Function %pA
%main = OpFunction %void None %Main
%entry = OpLabel
%a = OpVariable %pA Function
)";
  const Binary packed = compile_glsl(buffer("layout(binding = 0, scalar) buffer B"), "comp", "vulkan1.0");
  const Binary kept_pointer =
      assemble(start + "%p = OpVariable %ppA Function\nOpStore %p %a\nOpReturn\nOpFunctionEnd", "vulkan1.0");
  const std::vector<std::tuple<std::string, std::string, Binary>> rows = {
      {"vulkan1.0", "--scalar-block-layout", packed},
      {"vulkan1.0", "--skip-block-layout", packed},
      {"vulkan1.0", "--relax-block-layout", packed},
      {"vulkan1.0", "--skip-validation --skip-block-layout", packed},
      {"vulkan1.2", "--workgroup-scalar-block-layout",
       compile_glsl(
           "#version 460\n#extension GL_EXT_scalar_block_layout : require\n#extension GL_EXT_shared_memory_block : "
           "require\nlayout(scalar) shared S { float a; vec3 b[2]; };\nvoid main() { a = b[1].x; }",
           "comp")},
      {"vulkan1.0", "--relax-struct-store", assemble(start + "OpStore %a %b\nOpReturn\nOpFunctionEnd", "vulkan1.0")},
      {"vulkan1.0", "--relax-logical-pointer", kept_pointer},
      {"vulkan1.0", "--before-hlsl-legalization", kept_pointer}};
  for (const auto& [env, flag, module] : rows) {
    use(module);
    const std::string rest = " --target-env=" + env + " --merge-blocks in.spv -o out.spv";
    EXPECT_EQ(std::pair(hone(rest).status, peer(rest).status), std::pair(1, 1)) << flag;
    EXPECT_EQ(std::pair(hone(flag + rest).status, peer(flag + rest).status), std::pair(0, 0)) << flag;
    expect_success(flag + rest + " -O");
  }
}

}  // namespace
}  // namespace hone::test
