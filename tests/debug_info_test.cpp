// What a debugger can still see in an optimized shader.
#include "ir/debug_info.h"

#include <gtest/gtest.h>

#include <set>

#include "frontend/lift.h"
#include "ir/cfg.h"
#include "tests/support/tools.h"

namespace hone::test {
namespace {

const std::string kSource = R"(#version 460
#extension GL_EXT_debug_printf : require
layout(binding = 0) buffer Results { uint results[]; };
struct Light { uint color; uint range; };
uint total;
uint scale(uint x) {
  return x * results[1];
}
uint shade(Light light) {
  return scale(light.color) ^ light.range;
}
void main() {
  Light light = Light(results[2], results[3]);
  total = shade(light) - results[4];
  debugPrintfEXT("total %u", total);
  results[0] = total;
})";

Value only(Module& m, Op op) {
  Value found;
  for (const Block block : m.blocks(m.entry_points[0].function)) {
    for (const Value inst : m.insts(block)) found = m.op(inst) == op ? inst : found;
  }
  if (!found) throw std::runtime_error("no Op" + std::string(op_name(op)));
  return found;
}

class DebugBuild : public testing::Test {
 protected:
  void SetUp() override {
    if (has_old_tools()) GTEST_SKIP() << "needs a newer glslang and SPIRV-Tools";
    full = compile_glsl(kSource, "comp", "vulkan1.2", glsl::DebugInfo::VariablesAndSource);
  }
  Binary full;
};

TEST_F(DebugBuild, EachOperationKeepsItsLine) {
  for (const Binary& input : {full, compile_glsl(kSource, "comp", "vulkan1.2", glsl::DebugInfo::Lines)}) {
    const auto m = lift(optimized(input));
    for (const auto& [op, line] : {std::pair(OpIMul, 7U), {OpBitwiseXor, 10U}, {OpISub, 14U}, {OpStore, 16U}}) {
      EXPECT_EQ(source_line(*m, only(*m, op)).number, line);
      EXPECT_EQ(m->string_operand(source_line(*m, only(*m, op)).file), "shader.comp");
    }
    EXPECT_EQ(code_size(optimized(input)), code_size(optimized(compile_glsl(kSource, "comp"))));
  }
}

TEST_F(DebugBuild, InlinedCodeNamesEachCallOnTheWayToIt) {
  const auto m = lift(optimized(full));
  std::vector<uint64_t> lines;
  const Value scope = m->source(m->location(only(*m, OpIMul))).scope;
  for (Value call = m->operand(scope, 3);; call = m->operand(call, 4)) {
    lines.push_back(m->literal(m->operand(call, 2), 0));
    if (m->operand_count(call) == 4) break;
  }
  EXPECT_EQ(lines, (std::vector<uint64_t>{10, 14}));
}

TEST_F(DebugBuild, PromotedVariablesKeepTheirValues) {
  const auto m = lift(optimized(full));
  std::set<std::string> seen;
  for (const Value inst : m->insts(m->entry(m->entry_points[0].function))) {
    if (m->op(inst) != OpDebugValue) continue;
    std::string name = m->string_operand(m->operand(m->operand(inst, 1), 2));
    for (uint32_t i = 4; i < m->operand_count(inst); ++i)
      name += "." + std::to_string(m->literal(m->operand(inst, i), 0));
    seen.insert(name + "=" + std::string(op_name(m->op(m->operand(inst, 2)))));
  }
  EXPECT_EQ(seen, (std::set<std::string>{"light.0=Load", "light.1=Load", "total=ISub", "x=Load"}));
}

TEST_F(DebugBuild, StrippingLeavesPrintfUnlessItIsOfNonSemanticInformation) {
  const std::string bare = disassemble(optimized(full, with_flags({"-O", "--strip-debug"})));
  for (const std::string text : {"OpName", "OpSource", "OpLine", "DebugInfo", "shader.comp"})
    EXPECT_EQ(count(bare, text), 0U) << text;
  EXPECT_EQ(count(bare, "\"total %u\""), 1U);
  EXPECT_EQ(count(bare, "OpExtInst "), 1U);

  const std::string semantic = disassemble(optimized(full, with_flags({"--strip-nonsemantic"})));
  EXPECT_EQ(count(semantic, "OpExtInst") + count(semantic, "non_semantic"), 0U);
  EXPECT_GT(count(semantic, "OpName"), 0U);
}

}  // namespace
}  // namespace hone::test
