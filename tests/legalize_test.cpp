// --legalize-hlsl on what glslang makes of HLSL, and on what only DXC makes, written by hand.
#include "driver/spirv_validator.h"
#include "tests/support/command_line.h"
#include "tests/support/device.h"

namespace hone::test {
namespace {

const std::string kResources = R"(
Texture2D day : register(t2);
Texture2D night : register(t3);
Texture2D layers[2] : register(t4);
SamplerState smooth : register(s6);
struct Material { Texture2D image; SamplerState filter; float gain; };
float4 shade(Material m, float2 uv) { if (uv.x < 0) return 0; return m.image.Sample(m.filter, uv) * m.gain; }
Material make(Texture2D image) { Material m; m.image = image; m.filter = smooth; m.gain = 2; return m; }
static Texture2D chosen;
float4 through_static(float2 uv) { return chosen.Sample(smooth, uv); }
)";

class Legalizing : public CommandLine {
 protected:
  void compile(const std::string& source, const std::string& stage) const {
    put("in.hlsl", source);
    const Outcome outcome =
        run_shell("'" HONE_GLSLANG "' -V -D -Od -g -e main -S " + stage + " in.hlsl -o in.spv", folder);
    ASSERT_EQ(outcome.status, 0) << outcome.out;
  }
  void compile_body(const std::string& body) const {
    compile(kResources + "float4 main(float2 uv : TEXCOORD0) : SV_Target {\n" + body + "\n}", "frag");
  }
  std::string legalized(const std::string& more = "") const {
    expect_success("--legalize-hlsl --validate-after-all in.spv -o out.spv " + more);
    EXPECT_EQ(validate_spirv(to_words(file("out.spv")), with_flags({"--target-env=vulkan1.0"})), "");
    return listing("out.spv");
  }
};

TEST_F(Legalizing, FindsTheResourceBehindEachUse) {
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"return shade(make(night), uv);", "%night"},
      {"Material a = make(day), b = make(night), c = a; a = b; b = c; return shade(a, uv);", "%night"},
      {"chosen = day; chosen = night; return through_static(uv);", "%night"},
      {"bool dark = true; Texture2D t = day; if (dark) t = night; return t.Sample(smooth, uv);", "%night"},
      {"Texture2D t; if (uv.x > 0) t = night; if (uv.x > 1) return t.Sample(smooth, uv); return 0;", "%night"},
      {"Material m[2] = {make(night), make(night)}; float4 sum = 0; for (int i = 0; i < 2; i++) sum += shade(m[i], "
       "uv); return sum;",
       "%night"},
      {"float4 s = 0; for (int i = 0; i < 2; i++) { Texture2D t = night; if (i == 1) t = layers[0]; s += "
       "shade(make(t), uv); } return s;",
       "%night"},
      {"int2 o = int2(1, 0); return night.GatherRed(smooth, uv, o, o, -o, o);", "%night"},
      {"Texture2D copy[2] = layers; return copy[int(uv.x)].Sample(smooth, uv);", "%layers"}};
  for (const auto& [body, resource] : rows) {
    compile_body(body);
    for (const std::string more : {"", "-O"}) {
      const std::string text = legalized(more);
      EXPECT_EQ(count(text, resource + " = OpVariable"), 1U) << body;
      EXPECT_EQ(count(text, "%day = OpVariable") + count(text, " Function\n") + count(text, " Private\n"), 0U)
          << body << text;
    }
  }
}

TEST_F(Legalizing, InterpolatesTheInputItself) {
  compile_body("float2 copy = uv; return EvaluateAttributeAtSample(uv, 1).xyxy + copy.xyxy;");
  const std::string text = legalized();
  EXPECT_EQ(count(text, "InterpolateAtSample %uv"), 1U) << text;
}

TEST_F(Legalizing, FindsTheImageOfAnAtomicAndTheCounterOfABuffer) {
  compile(R"(
      RWTexture2D<uint> image : register(u0);
      RWStructuredBuffer<uint> list : register(u1);
      void add(RWTexture2D<uint> to, RWStructuredBuffer<uint> counted) { uint old; InterlockedAdd(to[uint2(0, 0)], counted.IncrementCounter(), old); }
      [numthreads(1, 1, 1)] void main() { add(image, list); })",
          "comp");
  const std::string text = legalized();
  EXPECT_EQ(count(text, "%image %"), 1U) << text;
  EXPECT_EQ(count(text, "OpAtomicIAdd"), 2U);
}

TEST_F(Legalizing, KeepsWhatIsComputed) {
  compile(R"(
      RWStructuredBuffer<uint> results : register(u0);
      StructuredBuffer<uint> inputs : register(t1);
      uint fetch(StructuredBuffer<uint> from, uint i) { if (i > 5) return 100; return from[i]; }
      void emit(RWStructuredBuffer<uint> to, uint i, uint value) { to[i] = value; }
      [numthreads(1, 1, 1)] void main() { for (uint i = 0; i < 3; i++) emit(results, i, fetch(inputs, 3 * i + 1)); })",
          "comp");
  legalized();
  Binary words = Device::get().compute(to_words(file("out.spv")));
  words.resize(4);
  EXPECT_EQ(words, (Binary{1, 4, 100, 0}));
}

TEST_F(Legalizing, NamesWhatItCannotResolve) {
  const std::string command = "--legalize-hlsl in.spv -o out.spv";
  compile_body("Texture2D t = day; if (uv.x > 0) t = night;\nreturn t.Sample(smooth, uv);");
  expect_refusal(command,
                 "in.spv: cannot be legalized: a choice among 'day' and 'night' is made at run time at in.hlsl:13");
  compile_body("Texture2D pair[2]; pair[0] = day; pair[1] = night; return pair[int(uv.x)].Sample(smooth, uv);");
  expect_refusal(command, "'pair' holds a texture, sampler or buffer, and is indexed");
  compile_body("Texture2D t; return t.Sample(smooth, uv);");
  expect_refusal(command, "that is never set");
  EXPECT_FALSE(fs::exists(folder / "out.spv"));
}

// A buffer kept in a variable, a buffer's element passed as if it were a local, arrays of arrays of descriptors, and an
// interlock round each access.
TEST_F(Legalizing, MendsWhatDxcLeaves) {
  put("in.spv", to_bytes(assemble(R"(OpCapability Shader
OpCapability FragmentShaderPixelInterlockEXT
OpExtension "SPV_EXT_fragment_shader_interlock"
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main"
OpExecutionMode %main OriginUpperLeft
OpExecutionMode %main PixelInterlockOrderedEXT
OpName %buffers "buffers"
OpDecorate %Buffer BufferBlock
OpMemberDecorate %Buffer 0 Offset 0
OpMemberDecorate %Laid 0 Offset 0
OpDecorate %buffers DescriptorSet 0
OpDecorate %buffers Binding 0
%void = OpTypeVoid
%int = OpTypeInt 32 1
%0 = OpConstant %int 0
%1 = OpConstant %int 1
%2 = OpConstant %int 2
%3 = OpConstant %int 3
%Plain = OpTypeStruct %int
%Laid = OpTypeStruct %int
%Buffer = OpTypeStruct %Laid
%Row = OpTypeArray %Buffer %3
%Grid = OpTypeArray %Row %2
%pGrid = OpTypePointer Uniform %Grid
%pBuffer = OpTypePointer Uniform %Buffer
%ppBuffer = OpTypePointer Function %pBuffer
%pLaid = OpTypePointer Uniform %Laid
%pPlain = OpTypePointer Function %Plain
%pInt = OpTypePointer Function %int
%buffers = OpVariable %pGrid Uniform
%Main = OpTypeFunction %void
%Bump = OpTypeFunction %void %pPlain
%bump = OpFunction %void DontInline %Bump
%this = OpFunctionParameter %pPlain
%start = OpLabel
OpBeginInvocationInterlockEXT
%whole = OpLoad %Plain %this
%old = OpCompositeExtract %int %whole 0
%new = OpIAdd %int %old %1
%member = OpAccessChain %pInt %this %0
OpStore %member %new
OpEndInvocationInterlockEXT
OpReturn
OpFunctionEnd
%main = OpFunction %void None %Main
%entry = OpLabel
%alias = OpVariable %ppBuffer Function
%one = OpAccessChain %pBuffer %buffers %1 %2
OpStore %alias %one
%again = OpLoad %pBuffer %alias
%element = OpAccessChain %pLaid %again %0
%first = OpFunctionCall %void %bump %element
%second = OpFunctionCall %void %bump %element
OpReturn
OpFunctionEnd)",
                                  "vulkan1.0")));
  expect_refusal("in.spv -o out.spv", "invalid SPIR-V");
  const std::string text = legalized();
  EXPECT_EQ(count(text, "OpBeginInvocationInterlockEXT"), 1U);
  EXPECT_NE(count(text, "%buffers %int_5"), 0U) << text;
  EXPECT_NE(count(text, "OpStore"), 0U);
  expect_success("--before-hlsl-legalization -O in.spv -o out.spv");
  EXPECT_NE(count(listing("out.spv"), "OpStore"), 0U);
}

}  // namespace
}  // namespace hone::test
