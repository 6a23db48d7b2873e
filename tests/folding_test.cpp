// Compares what each instruction folds to with what the device computes for it, on edge values of every width.
#include <gtest/gtest.h>
#include <spirv/unified1/GLSL.std.450.h>

#include <cmath>
#include <random>

#include "ir/constants.h"
#include "passes/evaluate_scalar.h"
#include "tests/support/device.h"
#include "tests/support/kernel_text.h"

namespace hone::test {
namespace {

// A signature is the result and the operands: i and f of the width under test, I and F of another, b for a boolean,
// and n for a 32-bit count.
struct Family {
  std::string signature;
  bool is_glsl;
  std::vector<uint32_t> instructions;
  bool is_exact = true;
  std::vector<uint32_t> widths = {};  // by default, all that there are
};

std::vector<uint32_t> from_to(uint32_t first, uint32_t last) {
  std::vector<uint32_t> all;
  while (first <= last) all.push_back(first++);
  return all;
}

const std::vector<Family> kFamilies = {
    {"iii", false, {OpIAdd, OpISub, OpIMul, OpUDiv, OpSDiv, OpUMod, OpSRem, OpSMod}},
    {"iii", false, from_to(OpShiftRightLogical, OpBitwiseAnd)},
    {"ii", false, {OpSNegate, OpNot}},
    {"ii", false, {OpBitReverse, OpBitCount}, true, {32}},
    {"iinn", false, {OpBitFieldSExtract, OpBitFieldUExtract}, true, {32}},
    {"iiinn", false, {OpBitFieldInsert}, true, {32}},
    {"bii", false, from_to(OpIEqual, OpSLessThanEqual)},
    {"bbb", false, from_to(OpLogicalEqual, OpLogicalAnd), true, {32}},
    {"bb", false, {OpLogicalNot}, true, {32}},
    {"ibii", false, {OpSelect}},
    {"Ii", false, {OpUConvert, OpSConvert}},
    {"fi", false, {OpConvertSToF, OpConvertUToF}},
    {"fI", false, {OpConvertSToF, OpConvertUToF}},
    {"if", false, {OpConvertFToS, OpConvertFToU}},
    {"Ff", false, {OpFConvert}, false},
    {"ff", false, {OpQuantizeToF16}, false, {32}},
    {"ff", false, {OpFNegate}},
    {"fff", false, {OpFAdd, OpFSub, OpFMul}},
    {"fff", false, {OpFDiv, OpFRem, OpFMod}, false},
    {"bf", false, {OpIsNan, OpIsInf}},
    {"bff", false, from_to(OpFOrdEqual, OpFUnordGreaterThanEqual)},
    {"ii", true, {GLSLstd450SAbs, GLSLstd450SSign}},
    {"ii", true, from_to(GLSLstd450FindILsb, GLSLstd450FindUMsb), true, {32}},
    {"iii", true, {GLSLstd450UMin, GLSLstd450UMax, GLSLstd450SMin, GLSLstd450SMax}},
    {"iiii", true, {GLSLstd450UClamp, GLSLstd450SClamp}},
    {"ff",
     true,
     {GLSLstd450Round, GLSLstd450RoundEven, GLSLstd450Trunc, GLSLstd450FAbs, GLSLstd450Floor, GLSLstd450Ceil}},
    {"ff", true, {GLSLstd450FSign, GLSLstd450Fract, GLSLstd450Sqrt, GLSLstd450InverseSqrt}, false},
    {"ff", true, from_to(GLSLstd450Radians, GLSLstd450Atanh), false, {32}},
    {"ff", true, from_to(GLSLstd450Exp, GLSLstd450Log2), false, {32}},
    {"fff", true, {GLSLstd450Atan2, GLSLstd450Pow}, false, {32}},
    {"fff", true, {GLSLstd450FMin, GLSLstd450FMax, GLSLstd450NMin, GLSLstd450NMax, GLSLstd450Step}, false},
    {"ffff", true, {GLSLstd450FClamp, GLSLstd450NClamp, GLSLstd450FMix, GLSLstd450SmoothStep, GLSLstd450Fma}, false},
    {"ffn", true, {GLSLstd450Ldexp}, true, {32}},
};

struct Kind {
  Kind(char code, uint32_t tested)
      : letter(static_cast<char>(std::tolower(code))),
        width(code == 'b'      ? 1
              : code == 'n'    ? 32
              : code == letter ? tested
              : tested == 32   ? 64
                               : 32) {}
  std::string type() const { return letter == 'b' ? "bool" : (letter == 'f' ? "f" : "u") + std::to_string(width); }

  // Where a device may be inexact, its error is bounded only for moderate values.
  uint64_t edge_value(std::mt19937& random, bool is_exact) const {
    const uint64_t top = 1ULL << (width - 1);
    const std::vector<uint64_t> integers = {
        0, 1, 2, 3, 7, 8, 15, 31, 32, 63, top - 1, top, top + 1, ~0ULL, ~1ULL, ~6ULL, 0x123456789ABCDEF1};
    const std::vector<double> reals = {0,   1,     0.25, 0.5,  0.75,  1.5,      2,      2.5,    3,
                                       0.3, 127.5, 255,  2049, 65504, 16777217, 0x1p31, 0x1p63, 1e30};
    if (letter != 'f') return integers[random() % (letter == 'n' ? 9 : integers.size())] & width_mask(width);
    const uint64_t sign = random() % 2 == 0 ? 0 : top;
    const uint64_t infinity = width == 16 ? 0x7C00 : width == 32 ? 0x7F800000 : 0x7FFULL << 52U;
    if (is_exact && random() % 8 == 0) return sign | (random() % 2 == 0 ? infinity : top - 1);
    return sign | from_real(reals[random() % (is_exact ? reals.size() : 10)], width).value_or(infinity);
  }

  char letter;
  uint32_t width;
};

void compare_with_device(const Family& family, uint32_t instruction, uint32_t width) {
  constexpr uint32_t kSamples = 600;
  const Kind result(family.signature[0], width);
  const std::string operands = family.signature.substr(1);
  KernelText kernel;
  const std::string sample = kernel.workgroup();
  std::string text =
      family.is_glsl ? "ExtInst %glsl, " + std::to_string(instruction) + "," : std::string(op_name(instruction));
  for (uint32_t i = 0; i < operands.size(); ++i) {
    const std::string index = kernel.define("u32", "IAdd " + sample + ", " + std::to_string(i * kSamples) + "u");
    text += (i == 0 ? " " : ", ") + kernel.load(Kind(operands[i], width).type(), index);
  }
  kernel.store(result.type(), kernel.define(result.type(), text), sample);
  SCOPED_TRACE(text + " as " + result.type() + " at width " + std::to_string(width));

  std::mt19937 random(instruction);
  std::vector<std::vector<Scalar>> samples(kSamples);
  Binary inputs;
  for (const char code : operands) {
    const Kind kind(code, width);
    for (std::vector<Scalar>& x : samples) {
      x.push_back({kind.edge_value(random, family.is_exact), kind.width});
      inputs.insert(inputs.end(), {static_cast<uint32_t>(x.back().bits), static_cast<uint32_t>(x.back().bits >> 32U)});
    }
  }
  const Binary computed =
      Device::get().compute(optimized(kernel.module(), only_passes({})), {inputs}, {kSamples, 2 * kSamples});
  uint32_t compared = 0;
  for (uint32_t i = 0; i < kSamples; ++i) {
    const auto folded =
        family.is_glsl ? evaluate_glsl(instruction, samples[i]) : evaluate_core(instruction, samples[i], result.width);
    if (!folded) continue;
    ++compared;
    const Scalar ours{*folded & width_mask(result.width), result.width};
    const Scalar theirs{computed[2 * i] | uint64_t{computed[2 * i + 1]} << 32U, result.width};
    const bool agrees = family.is_exact ? ours.bits == theirs.bits
                                        : std::abs(to_real(ours) - to_real(theirs)) <=
                                              (width == 16 ? 2e-2 : 1e-3) * (1 + std::abs(to_real(ours)));
    ASSERT_TRUE(agrees) << std::hex << samples[i].front().bits << " ... " << samples[i].back().bits << " folds to "
                        << ours.bits << ", but the device gives " << theirs.bits;
  }
  EXPECT_GT(compared, 20U);
}

TEST(Folding, ScalarsAgreeWithTheDevice) {
  if (Device::get().is_old_lavapipe()) GTEST_SKIP() << "needs a newer lavapipe";
  for (const Family& family : kFamilies) {
    const bool has_floats = family.signature.find('f') != std::string::npos;
    for (const uint32_t width : family.widths.empty() ? std::vector<uint32_t>{8, 16, 32, 64} : family.widths) {
      for (const uint32_t instruction : family.instructions) {
        if (width != 8 || !has_floats) compare_with_device(family, instruction, width);
      }
    }
  }
}

// glslang does not fold through variables. The driver would, so its copy of the shader adds a zero that it cannot know.
TEST(Folding, VectorsAndMatricesAgreeWithTheDevice) {
  for (const std::string expression :
       {"vec4(dot(a, b), length(a), distance(a, b), 0)", "normalize(a)", "vec4(cross(a.xyz, b.xyz), 0)",
        "reflect(a, b)", "m * a.xyz", "a * m, 0", "(m * transpose(m))[1]", "(transpose(m) * m)[2], 0", "(m * b.x)[1]",
        "outerProduct(a, b.xy)[1]", "a * b.y",
        "any(lessThan(a, b)), all(lessThan(a, b)), all(notEqual(a, b)), any(equal(a, b))",
        "unpackUnorm4x8(packSnorm4x8(b))", "unpackSnorm4x8(packUnorm4x8(b))",
        "unpackUnorm2x16(packSnorm2x16(b.xy)), unpackSnorm2x16(packUnorm2x16(b.yz))",
        "unpackHalf2x16(packHalf2x16(a.xw)), 0, 0",
        "unpackDouble2x32(packDouble2x32(uvec2(abs(a.xy)) + 0x3FF00000u)) - 0x3FF00000u, 0, 0",
        "uintBitsToFloat(floatBitsToUint(a) ^ 0x80000000u)"}) {
    const auto shader = [&](const std::string& zero) {
      std::string source = R"(#version 460
          layout(binding = 0) buffer Results { vec4 results[]; };
          layout(binding = 1) buffer Inputs { float zero; };
          void main() {
            vec4 a = vec4(1, -2, 3, 0.25) + ZERO, b = vec4(-0.7, 0.2, 1.5, -3) + ZERO;
            mat3x4 m = mat3x4(a, b, a.wzyx);
            results[0] = vec4()" +
                           expression + ");\n}";
      return compile_glsl(source.insert(source.find('\n'), "\n#define ZERO " + zero), "comp");
    };
    const Binary folded = optimized(shader("0.0"));
    EXPECT_EQ(code_size(folded), 6U) << disassemble(folded);
    const Binary ours = Device::get().compute(folded);
    const Binary theirs = Device::get().compute(shader("zero"));
    for (size_t i = 0; i < 4; ++i)
      EXPECT_NEAR(std::bit_cast<float>(ours[i]), std::bit_cast<float>(theirs[i]), 1e-5) << expression;
  }
}

}  // namespace
}  // namespace hone::test
