#include <gtest/gtest.h>

#include "backend/lower.h"
#include "driver/spirv_validator.h"
#include "frontend/decoder.h"
#include "frontend/lift.h"
#include "ir/errors.h"
#include "ir/text.h"
#include "ir/validate.h"
#include "tests/support/tools.h"

namespace hone::test {
namespace {

class EveryExample : public testing::TestWithParam<fs::path> {};

TEST_P(EveryExample, SurvivesTheTextFormAndDecodesAsTheParserDoes) {
  const Binary words = compile_example(GetParam());
  const std::string text = print_ir(*lift(words));
  const std::unique_ptr<Module> parsed = parse_ir(text);
  validate_ir(*parsed);
  EXPECT_EQ(print_ir(*parsed), text);
  EXPECT_EQ(validate_spirv(lower(*parsed), {}), "");

  Decoder quick(words);
  Decoder thorough(words, true);
  for (uint32_t at = Decoder::kHeaderWords; at < words.size(); at += words[at] >> 16U) {
    const Instruction a = quick.decode(at, true);
    const Instruction b = thorough.decode(at);
    ASSERT_EQ(std::tuple(a.type, a.result, a.operands.size()), std::tuple(b.type, b.result, b.operands.size()))
        << op_name(a.op);
    for (uint32_t i = 0; i < a.operands.size(); ++i) ASSERT_EQ(a.is_id(i), b.is_id(i)) << op_name(a.op) << " " << i;
  }
}

INSTANTIATE_TEST_SUITE_P(Ir, EveryExample, testing::ValuesIn(source_files("shaders")),
                         [](const auto& test) { return identifier(test.param.filename()); });

std::string fault_in(const std::string& body) {
  try {
    validate_ir(*parse_ir("func %f(%c: bool, %p: ptr<Function, f32>) {\n" + body + "\n}"));
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return {};
}

TEST(IrValidator, NamesEachKindOfFault) {
  const std::string open = "^0: selection ^2, 0\nBranchConditional %c, ^1, ^2\n^1:\n%x = Load %p\nBranch ^2\n^2:\n";
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"%x = Load %p", "has no terminator"},
      {"%x: u32 = Load %p\nReturn", "has the wrong type"},
      {open + "Store %p, %x\nReturn", "does not dominate"},
      {open + "%y: f32 = Phi %x, ^1\nReturn", "one entry for each predecessor"},
      {"^0:\nReturn\n^1:\nReturn", "cannot be reached"},
      {"^0:\nBranchConditional %c, ^1, ^2\n^1:\nReturn\n^2:\nReturn", "diverges with no merge"},
      {"^0:\nBranch ^1\n^1:\nBranch ^1", "branches back"},
      {"^0: selection ^3, 0\nBranchConditional %c, ^1, ^3\n^1: selection ^2, 0\nBranchConditional %c, ^3, "
       "^2\n^2:\nBranch ^3\n^3:\nReturn",
       "not allowed"},
  };
  EXPECT_EQ(fault_in(open + "Return"), "");
  for (const auto& [body, message] : faults)
    EXPECT_EQ(count(fault_in(body), message), 1U) << body << "\n" << fault_in(body);
}

TEST(IrParser, NamesTheLine) {
  EXPECT_EQ(fault_in("Frobnicate"), "line 2: 'Frobnicate' is not an opcode");
  EXPECT_EQ(count(fault_in("Store %p, %missing\nReturn"), "%missing is never defined"), 1U);
}

TEST(Annotations, AreFoundByMemberInNarrowAndWideStructs) {
  for (const uint32_t members : {3U, 1000U}) {
    WordBuffer encoded;
    for (uint32_t i = members; i-- > 1;) {
      append_annotation(encoded, OpMemberDecorate, WordBuffer{i, DecorationNonWritable});
      append_annotation(encoded, OpMemberDecorate, WordBuffer{i, DecorationOffset, 4 * i});
    }
    append_decoration(encoded, DecorationBlock);
    Annotations annotations;
    const DecorationSet set = annotations.intern(encoded);
    for (uint32_t i = 1; i < members; ++i) EXPECT_EQ(annotations.find(set, DecorationOffset, i), 4 * i);
    EXPECT_EQ(annotations.find(set, DecorationOffset, 0), std::nullopt);
    EXPECT_EQ(annotations.find(set, DecorationBlock, 1), std::nullopt);
    EXPECT_EQ(annotations.find(set, DecorationBlock), 0U);
  }
}

}  // namespace
}  // namespace hone::test
