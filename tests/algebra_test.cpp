// Builds the left side of every algebraic rule, and compares its value with that of what the rule makes of it.
#include "passes/algebra.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <cmath>
#include <map>
#include <random>

#include "ir/effects.h"
#include "ir/text.h"
#include "passes/algebra_rules.h"
#include "passes/evaluate_scalar.h"
#include "tests/support/tools.h"

namespace hone::test {
namespace {

using Bits = std::optional<uint64_t>;

const std::map<std::string, uint32_t> kGlsl = {
    {"FAbs", GLSLstd450FAbs}, {"SAbs", GLSLstd450SAbs}, {"Floor", GLSLstd450Floor}, {"Trunc", GLSLstd450Trunc},
    {"Pow", GLSLstd450Pow},   {"FMin", GLSLstd450FMin}, {"FMax", GLSLstd450FMax},   {"UMin", GLSLstd450UMin},
    {"UMax", GLSLstd450UMax}, {"SMin", GLSLstd450SMin}, {"SMax", GLSLstd450SMax},   {"FClamp", GLSLstd450FClamp}};

std::string sample(const std::string& type, std::mt19937& random) {
  const std::vector<float> floats = {0.0F, -0.0F, 1.0F, -1.0F, 0.5F, -2.5F, 3.0F, 1e30F, INFINITY, -INFINITY, NAN};
  const std::vector<uint32_t> integers = {0, 1, 2, 3, 7, 255, 0x7FFFFFFF, 0x80000000, 0xDEADBEEF, 0xFFFFFFFF};
  if (type == "bool") return random() % 2 == 0 ? "true" : "false";
  const uint32_t bits =
      type == "f32" ? std::bit_cast<uint32_t>(floats[random() % floats.size()]) : integers[random() % integers.size()];
  return type + "(" + std::to_string(bits) + ")";
}

// Turns a pattern into IR. Each variable is a copy of a constant: opaque to the rules, but known to the test.
class PatternWriter {
 public:
  PatternWriter(std::string_view rule, std::mt19937& random) : rest_(rule), random_(random) {}

  std::string module(const std::string& select_type) {
    const std::string root = term(select_type);
    return "%glsl = ExtInstImport \"GLSL.std.450\"\nfunc %f() {\n" + body_ + "ReturnValue " + root + "\n}\n";
  }

 private:
  std::string define(const std::string& type, const std::string& text) {
    std::string name = "%" + std::to_string(count_++);
    body_ += name + ": " + type + " = " + text + "\n";
    return name;
  }

  std::string term(const std::string& type) {
    if (rest_[0] == '*') rest_.remove_prefix(1);
    std::string word(rest_.substr(0, rest_.find_first_of("(), ")));
    rest_.remove_prefix(word.size());
    if (rest_[0] == '(') return operation(word, type);
    if (word == "true" || word == "false") return word;
    if (word[0] < 'A') return word + (type == "f32" ? "f" : "u");
    std::string& value = letters_[word];
    if (value.empty())
      value = word[0] < 'a' ? sample(type, random_) : define(type, "CopyObject " + sample(type, random_));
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
  std::mt19937& random_;
  std::string body_;
  std::map<std::string, std::string> letters_;
  int count_ = 0;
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
    case OpFDiv: return bits(a / b);
    case OpFNegate: return bits(-a);
    default: {
      const uint32_t width = bit_width(m, m.type(v));
      const Bits result = m.op(v) == OpExtInst ? evaluate_glsl(glsl_op(m, v), x) : evaluate_core(m.op(v), x, width);
      return result ? Bits(*result & width_mask(width)) : std::nullopt;
    }
  }
}

TEST(Algebra, EveryScalarRuleFiresAndKeepsTheValue) {
  std::mt19937 random(1);
  for (const std::string_view rule : algebra_rules()) {
    const std::string text(rule);
    if (count(text, "Vector") + count(text, "Transpose") != 0) continue;
    const bool on_booleans = count(text, "true") + count(text, "false") + count(text, "Logical") != 0;
    int compared = 0;
    for (int trial = 0; trial < 150; ++trial) {
      const std::string source = PatternWriter(rule, random).module(on_booleans ? "bool" : "u32");
      const std::unique_ptr<Module> m = parse_ir(source);
      const Value root = m->operand(m->terminator(m->entry(m->functions[0])), 0);
      const Bits before = value_of(*m, root);
      const Value result = apply_algebra(*m, root);
      const Bits after = result ? value_of(*m, result) : std::nullopt;
      if (!before || !after) continue;
      ASSERT_EQ(*after, *before) << rule << "\n" << source;
      ++compared;
    }
    EXPECT_GT(compared, 0) << rule;
  }
}

}  // namespace
}  // namespace hone::test
