// Builds the left side of every algebraic rule from edge values, and compares it with what the rule makes of it: on the
// host, and on the device.
#include "passes/algebra.h"

#include <gtest/gtest.h>
#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "backend/lower.h"
#include "ir/effects.h"
#include "ir/text.h"
#include "passes/algebra_rules.h"
#include "passes/evaluate_scalar.h"
#include "tests/support/device.h"
#include "tests/support/kernel_text.h"

namespace hone::test {
namespace {

using Bits = std::optional<uint64_t>;

const std::map<std::string, uint32_t> kGlsl = {
    {"FAbs", GLSLstd450FAbs}, {"SAbs", GLSLstd450SAbs}, {"Floor", GLSLstd450Floor}, {"Trunc", GLSLstd450Trunc},
    {"Pow", GLSLstd450Pow},   {"FMin", GLSLstd450FMin}, {"FMax", GLSLstd450FMax},   {"UMin", GLSLstd450UMin},
    {"UMax", GLSLstd450UMax}, {"SMin", GLSLstd450SMin}, {"SMax", GLSLstd450SMax},   {"FClamp", GLSLstd450FClamp}};

uint32_t sample(const std::string& type, std::mt19937& random) {
  const std::vector<float> floats = {0.0F, -0.0F, 1.0F, -1.0F, 0.5F, -2.5F, 3.0F, 1e30F, INFINITY, -INFINITY, NAN};
  const std::vector<uint32_t> integers = {0, 1, 2, 3, 7, 255, 0x7FFFFFFF, 0x80000000, 0xDEADBEEF, 0xFFFFFFFF};
  if (type == "bool") return random() % 2;
  return type == "f32" ? std::bit_cast<uint32_t>(floats[random() % floats.size()])
                       : integers[random() % integers.size()];
}

std::string constant(const std::string& type, uint32_t bits) {
  return type != "bool" ? type + "(" + std::to_string(bits) + ")" : bits != 0 ? "true" : "false";
}

// Turns a pattern into instructions. Its variables are opaque to the rules: loads in a kernel that is given `inputs`,
// and otherwise copies of constants, which the host can evaluate.
class PatternWriter {
 public:
  PatternWriter(std::string_view rule, uint32_t seed, KernelText& text, Binary* inputs)
      : rest_(rule), random_(seed), text_(text), inputs_(inputs) {
    const std::string whole(rule);
    root = term(count(whole, "true") + count(whole, "false") + count(whole, "Logical") != 0 ? "bool" : "u32");
  }

  std::string root, root_type;

 private:
  std::string variable(const std::string& type) {
    const uint32_t bits = sample(type, random_);
    if (inputs_ == nullptr) return define(type, "CopyObject " + constant(type, bits));
    inputs_->insert(inputs_->end(), {bits, 0});
    return text_.load(type, std::to_string(inputs_->size() / 2 - 1) + "u");
  }

  std::string define(const std::string& type, const std::string& text) { return text_.define(root_type = type, text); }

  std::string term(const std::string& type) {
    if (rest_[0] == '*') rest_.remove_prefix(1);
    std::string word(rest_.substr(0, rest_.find_first_of("(), ")));
    rest_.remove_prefix(word.size());
    if (rest_[0] == '(') return operation(word, type);
    if (word == "true" || word == "false") return word;
    if (word[0] < 'A') return word + (type == "f32" ? "f" : "u");
    std::string& value = letters_[word];
    if (value.empty()) value = word[0] < 'a' ? constant(type, sample(type, random_)) : variable(type);
    return value;
  }

  std::string operation(const std::string& name, std::string type) {
    const bool takes_floats = name[0] == 'F' || name == "Pow" || name == "Trunc" || name.starts_with("ConvertF");
    const std::string operand_type = name == "Select"              ? type
                                     : name.starts_with("Logical") ? "bool"
                                     : takes_floats                ? "f32"
                                                                   : "u32";
    const bool compares = count(name, "Equal") + count(name, "Than") != 0;
    type = compares ? "bool" : name.ends_with("ToF") ? "f32" : name.starts_with("ConvertF") ? "u32" : operand_type;
    std::string operands;
    for (rest_.remove_prefix(1);; rest_.remove_prefix(2)) {
      const std::string operand = term(name == "Select" && operands.empty() ? "bool" : operand_type);
      operands += (operands.empty() ? "" : ", ") + operand;
      if (rest_[0] == ')') break;
    }
    rest_.remove_prefix(1);
    return define(type, kGlsl.contains(name) ? "ExtInst %glsl, " + std::to_string(kGlsl.at(name)) + ", " + operands
                                             : name + " " + operands);
  }

  std::string_view rest_;
  std::mt19937 random_;
  KernelText& text_;
  Binary* inputs_;
  std::map<std::string, std::string> letters_;
};

// The host's own arithmetic where it covers more than the folder, which declines NaN and infinity.
Bits value_of(const Module& m, Value v) {
  if (is_constant(m, v)) return constant_bits(m, v);
  std::vector<Scalar> x;
  for (uint32_t i = m.op(v) == OpExtInst ? 2 : 0; i < m.operand_count(v); ++i) {
    const Bits bits = value_of(m, m.operand(v, i));
    if (!bits) return std::nullopt;
    x.push_back({*bits, bit_width(m, m.type(m.operand(v, i)))});
  }
  const auto a = std::bit_cast<float>(static_cast<uint32_t>(x.front().bits));
  const auto b = std::bit_cast<float>(static_cast<uint32_t>(x.back().bits));
  const auto bits = [](float result) { return std::bit_cast<uint32_t>(std::isnan(result) ? NAN : result); };
  switch (m.op(v)) {
    case OpCopyObject: return x[0].bits;
    case OpFAdd: return bits(a + b);
    case OpFSub: return bits(a - b);
    case OpFMul: return bits(a * b);
    case OpFDiv: return a == 0 || b == 0 ? std::nullopt : Bits(bits(a / b));  // lavapipe folds these wrongly itself
    case OpFNegate: return bits(-a);
    default: {
      const uint32_t width = bit_width(m, m.type(v));
      const Bits result = m.op(v) == OpExtInst ? evaluate_glsl(glsl_op(m, v), x) : evaluate_core(m.op(v), x, width);
      return result ? Bits(*result & width_mask(width)) : std::nullopt;
    }
  }
}

bool is_for_scalars(std::string_view rule) {
  return rule.find("Vector") == std::string_view::npos && rule.find("Transpose") == std::string_view::npos;
}

// Whether the rule applies to this sample, and both of its sides are defined.
bool agrees_on_host(std::string_view rule, uint32_t seed) {
  KernelText text;
  const PatternWriter pattern(rule, seed, text, nullptr);
  const std::unique_ptr<Module> m = parse_ir(text.function_returning(pattern.root));
  const Value root = m->operand(m->terminator(m->entry(m->functions[0])), 0);
  const Bits before = value_of(*m, root);
  const Value result = apply_algebra(*m, root);
  const Bits after = result ? value_of(*m, result) : std::nullopt;
  EXPECT_TRUE(!before || !after || before == after) << text.function_returning(pattern.root);
  return before && after;
}

TEST(Algebra, EveryScalarRuleFiresAndKeepsTheValue) {
  for (const std::string_view rule : algebra_rules()) {
    if (!is_for_scalars(rule)) continue;
    SCOPED_TRACE(rule);
    KernelText kernel;
    Binary inputs;
    std::string type;
    uint32_t samples = 0;
    for (uint32_t seed = 0; seed < 150; ++seed) {
      if (!agrees_on_host(rule, seed) || samples == 40) continue;
      const PatternWriter pattern(rule, seed, kernel, &inputs);
      kernel.store(type = pattern.root_type, pattern.root, std::to_string(samples++) + "u");
    }
    ASSERT_GT(samples, 0U);
    const Binary before = kernel.module();
    const Binary after = optimized(before, only_passes({"simplify"}));
    const Binary expected = Device::get().compute(before, {inputs});
    const Binary actual = Device::get().compute(after, {inputs});
    for (uint32_t i = 0; i < 2 * samples && !Device::get().is_old_lavapipe(); i += 2) {
      const auto is_nan = [&](uint32_t bits) { return type == "f32" && std::isnan(std::bit_cast<float>(bits)); };
      EXPECT_TRUE(actual[i] == expected[i] || (is_nan(actual[i]) && is_nan(expected[i])))
          << "sample " << i / 2 << std::hex << " gave " << actual[i] << " for " << expected[i];
    }
  }
}

TEST(Algebra, EveryVectorAndMatrixRuleFiresAndKeepsTheValue) {
  const std::vector<std::pair<std::string, std::string>> uses = {
      {"FNegate(*VectorTimesScalar(a, K))", "-(v * 3.0)"},
      {"VectorTimesScalar(a, 1)", "v * 1.0"},
      {"VectorTimesScalar(a, -1)", "v * -1.0"},
      {"VectorTimesScalar(FNegate(a), K)", "-v * 3.0"},
      {"VectorTimesScalar(K, FNegate(a))", "vec2(2, -3) * -v.x"},
      {"Transpose(Transpose(a))", "transpose(transpose(m)) * v"},
      {"MatrixTimesVector(Transpose(a), b)", "transpose(m) * v"},
      {"VectorTimesMatrix(b, Transpose(a))", "v * transpose(m)"}};
  std::vector<Binary> inputs;
  for (const float x : {1.0F, -2.5F, 1e30F, INFINITY}) {
    inputs.emplace_back();
    for (const float word : {x, 7.0F, 2.0F, 3.0F, 5.0F, 11.0F}) inputs.back().push_back(std::bit_cast<uint32_t>(word));
  }
  for (const std::string_view rule : algebra_rules()) {
    if (is_for_scalars(rule)) continue;
    const auto use = std::ranges::find_if(uses, [&](const auto& row) { return rule.starts_with(row.first + " ->"); });
    ASSERT_NE(use, uses.end()) << "no shader tries " << rule;
    const Binary before = compile_glsl(R"(#version 460
        layout(binding = 0) buffer Results { vec2 result; };
        layout(binding = 1) buffer Inputs { vec2 v; mat2 m; };
        void main() { result = )" + use->second +
                                           "; }",
                                       "comp");
    const Binary after = optimized(before, only_passes({"simplify"}));
    const std::string root = "Op" + std::string(rule.substr(0, rule.find('(')));
    EXPECT_TRUE(code_size(after) < code_size(before) || count(disassemble(after), root) == 0) << rule;
    EXPECT_EQ(Device::get().compute(after, inputs), Device::get().compute(before, inputs)) << rule;
  }
}

}  // namespace
}  // namespace hone::test
