#include "passes/evaluate.h"

#include <gtest/gtest.h>

#include "ir/text.h"
#include "tests/support/tools.h"

namespace hone::test {
namespace {

// The constant that the instruction folds to, in the text form, or "none".
std::string fold(const std::string& instruction, const std::string& declarations = "") {
  const auto m = parse_ir("Capability 9\nCapability 22\nCapability 39\n%glsl = ExtInstImport \"GLSL.std.450\"\n" +
                          declarations + "func %f() {\n%0" + instruction + "\nReturnValue %0\n}\n");
  const Value inst = m->next(m->entry(m->functions[0]));
  const Value constant = evaluate(*m, inst, m->operands(inst));
  if (!constant) return "none";
  m->replace(inst, constant);
  const std::string text = print_ir(*m, false);
  const size_t start = text.find("ReturnValue ") + 12;
  return text.substr(start, text.find('\n', start) - start);
}

TEST(Evaluate, IntegersWrapAndExtendAtTheirOwnWidth) {
  EXPECT_EQ(fold(" = IAdd i8(127), i8(1)"), "i8(-128)");
  EXPECT_EQ(fold(" = IMul u16(300), u16(300)"), "u16(24464)");
  EXPECT_EQ(fold(": i64 = SConvert u8(255)"), "i64(-1)");
  EXPECT_EQ(fold(": u64 = UConvert i16(-1)"), "u64(65535)");
  EXPECT_EQ(fold(" = ShiftRightArithmetic 2147483648u, 31u"), "4294967295u");
  EXPECT_EQ(fold(" = SMod -7i, 3i"), "2i");
  EXPECT_EQ(fold(" = SRem -7i, 3i"), "-1i");
  EXPECT_EQ(fold(" = BitFieldSExtract 240i, 4u, 4u"), "-1i");
}

TEST(Evaluate, UndefinedResultsAreLeftAlone) {
  EXPECT_EQ(fold(" = UDiv 1u, 0u"), "none");
  EXPECT_EQ(fold(" = SDiv -2147483648i, -1i"), "none");
  EXPECT_EQ(fold(" = ShiftLeftLogical 1u, 32u"), "none");
  EXPECT_EQ(fold(": u32 = ConvertFToU -1f"), "none");
  EXPECT_EQ(fold(" = ExtInst %glsl, 31, -1f"), "none");
  EXPECT_EQ(fold(" = ExtInst %glsl, 1, 2.5f"), "none");
}

TEST(Evaluate, FloatsRoundOnceToNearestEven) {
  EXPECT_EQ(fold(" = FAdd 16777216f, 1f"), "16777216f");
  EXPECT_EQ(fold(": f16 = FConvert 2049f"), "f16(26624)");
  EXPECT_EQ(fold(": f16 = FConvert 2051f"), "f16(26626)");
  EXPECT_EQ(fold(": f16 = FConvert 2047.75f"), "f16(26624)");
  // By way of a double, this would fall on a tie and round down.
  EXPECT_EQ(fold(": f32 = ConvertUToF u64(9223372586610589697)"), "9.223373e+18f");
}

TEST(Evaluate, WhatDevicesDisagreeOnIsLeftAlone) {
  EXPECT_EQ(fold(" = FMul 1e-30f, 1e-10f"), "none");
  EXPECT_EQ(fold(" = FOrdEqual 1e-40f, 0f"), "none");
  EXPECT_EQ(fold(" = FAdd 1f, 0.1f", "ExecutionMode %f, 4463, 32\n"), "none");
}

TEST(Evaluate, VectorsAndMatrices) {
  const std::string matrix = "mat2<vec3<f32>>(vec3<f32>(1f, 2f, 3f), vec3<f32>(4f, 5f, 6f))";
  EXPECT_EQ(fold(": vec3<f32> = MatrixTimesVector " + matrix + ", vec2<f32>(1f, 10f)"), "vec3<f32>(41f, 52f, 63f)");
  EXPECT_EQ(fold(": vec2<f32> = VectorTimesMatrix vec3<f32>(1f, 10f, 100f), " + matrix), "vec2<f32>(321f, 654f)");
  EXPECT_EQ(fold(": mat3<vec2<f32>> = Transpose " + matrix),
            "mat3<vec2<f32>>(vec2<f32>(1f, 4f), vec2<f32>(2f, 5f), vec2<f32>(3f, 6f))");
  EXPECT_EQ(fold(": mat2<vec2<f32>> = OuterProduct vec2<f32>(1f, 2f), vec2<f32>(3f, 5f)"),
            "mat2<vec2<f32>>(vec2<f32>(3f, 6f), vec2<f32>(5f, 10f))");
  EXPECT_EQ(fold(" = ExtInst %glsl, 69, vec2<f32>(3f, 4f)"), "vec2<f32>(0.6f, 0.8f)");
  EXPECT_EQ(fold(": vec2<u16> = Bitcast 65538u"), "vec2<u16>(u16(2), u16(1))");
  EXPECT_EQ(fold(": u32 = ExtInst %glsl, 55, vec4<f32>(0f, 1f, 2f, 0.2f)"), "872414976u");
  EXPECT_EQ(fold(": vec2<f32> = ExtInst %glsl, 62, 3221240832u"), "vec2<f32>(1f, -2f)");
}

}  // namespace
}  // namespace hone::test
