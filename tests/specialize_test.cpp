// Baked constants must give what the driver gives when it is handed the same values.
#include <bit>

#include "tests/support/command_line.h"
#include "tests/support/device.h"

namespace hone::test {
namespace {

const std::string kUber = R"(#version 460
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int COUNT = 3;
layout(constant_id = 2) const bool FAST = false;
layout(constant_id = 3) const float GAIN = 0.5;
layout(constant_id = 4) const uint MODE = 1u;
layout(constant_id = 5) const uint UNUSED = 1u;
const int ROOM = COUNT * 2 + (FAST && MODE > 1u ? 1 : 0);
const ivec3 STEPS = ivec3(COUNT, ROOM, -COUNT / 2).zxy;
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 1) readonly buffer Inputs { uint inputs[]; };
shared uint tile[gl_WorkGroupSize.x];
void main() {
  uint id = gl_LocalInvocationIndex, row[ROOM], fixed_row[4];
  for (int i = 0; i < ROOM; i++) row[i] = inputs[i] * MODE + uint(STEPS[i % 3]);
  for (int i = 0; i < 4; i++) fixed_row[i] = row[(i + id) % ROOM];
  tile[id] = fixed_row[inputs[2]] + row.length();
  barrier();
  uint value = tile[gl_WorkGroupSize.x - 1 - id];
  switch (MODE) { case 0: value += 5; break; case 2: value ^= 9; default: value *= 3; }
  results[id] = FAST ? value : value + uint(GAIN * 8.0);
})";

struct Variant {
  std::vector<Specialization> baked;
  std::map<uint32_t, uint32_t> all;  // what the driver is given
};

const std::vector<Variant> kVariants = {
    {{{"0", "4"}, {"COUNT", "2"}, {"FAST", "true"}, {"GAIN", "1.25"}, {"MODE", "2"}},
     {{0, 4}, {1, 2}, {2, 1}, {3, std::bit_cast<uint32_t>(1.25F)}, {4, 2}}},
    {{{"1", "0x5"}, {"UNUSED", "7"}}, {{0, 3}, {1, 5}, {4, 0}}},
    {{{"FAST", "false"}, {"GAIN", "2"}, {"GAIN", "3"}}, {{0, 2}, {1, 4}, {2, 0}, {3, std::bit_cast<uint32_t>(3.0F)}}},
    {{{"0", "8"}}, {{0, 8}, {2, 1}}}};

using Specializing = CommandLine;

TEST_F(Specializing, ComputesWhatTheDriverDoesWithThoseValues) {
  for (const std::string env : {"vulkan1.0", "vulkan1.3"}) {
    const Binary input = compile_glsl(kUber, "comp", env);
    put("in.spv", to_bytes(input));
    const Specializer specializer(input, with_flags({"--validate-after-all", "--target-env=" + env}));
    for (const Variant& variant : kVariants) {
      const Binary expected = Device::get().compute(input, {{}}, {.constants = variant.all});
      // What is baked in must not listen to the driver.
      std::map<uint32_t, uint32_t> rest = variant.all;
      std::string flags;
      for (const auto& [key, value] : variant.baked) {
        flags.append(" --specialize ").append(key).append("=").append(value);
        rest[std::isdigit(key[0]) != 0 ? std::stoul(key)
             : key == "COUNT"          ? 1
             : key == "FAST"           ? 2
             : key == "GAIN"           ? 3
             : key == "MODE"           ? 4
                                       : 5] = 6;
      }
      expect_success("in.spv -o out.spv --validate-after-all" + flags);
      const Result shared = specializer.specialize(variant.baked);
      ASSERT_EQ(shared.message, "");
      for (const Binary& output : {to_words(file("out.spv")), shared.words})
        EXPECT_EQ(Device::get().compute(output, {{}}, {.constants = rest}), expected) << env << flags;
    }
    expect_success(
        "in.spv -o out.spv --set-spec-const-default-value '0:3 1:5 4:0' --freeze-spec-const "
        "--fold-spec-const-op-composite -O");
    EXPECT_EQ(count(listing("out.spv"), "SpecConstant"), 0U);
    EXPECT_EQ(Device::get().compute(to_words(file("out.spv"))),
              Device::get().compute(input, {{}}, {.constants = kVariants[1].all}));
  }
}

TEST_F(Specializing, BakesJustThoseConstantsAndOptimizes) {
  put("uber.comp", kUber);
  expect_success("uber.comp -o out.spv --specialize 0=4 --specialize MODE=0 --strip-debug");
  const std::string text = listing("out.spv");
  EXPECT_EQ(count(text, "LocalSize 4 1 1"), 1U);
  EXPECT_EQ(count(text, "SpecId"), 3U);
  EXPECT_EQ(count(text, "OpSwitch") + count(text, "OpName"), 0U);
}

TEST_F(Specializing, NamesTheConstantsThereAreWhenItRefuses) {
  put("uber.comp", kUber);
  const std::string all =
      "; the module has 0 (uint), 1 COUNT (int), 2 FAST (bool), 3 GAIN (float), 4 MODE (uint), 5 UNUSED (uint)\n";
  const auto refuses = [&](const std::string& value, const std::string& cause) {
    expect_refusal("uber.comp -o out.spv --specialize " + value, cause);
  };
  refuses("SLOW=1", "uber.comp: there is no specialization constant 'SLOW'" + all);
  refuses("9=1", "no specialization constant '9'" + all);
  for (const std::string value :
       {"COUNT=2147483648", "COUNT=1.5", "COUNT=", "MODE=-1", "FAST=2", "GAIN=1e39", "GAIN=nan", "GAIN=true"})
    refuses(value, "specialization constant " + value.substr(0, value.find('=')) + all);
  refuses("COUNT", "takes ID=VALUE or NAME=VALUE");
  refuses("COUNT=0 --specialize FAST=0", "make an array's length 0");
  refuses("0=0", "make the workgroup's size 0");
  put("plane.comp", "#version 460\nlayout(local_size_x_id = 0, local_size_y_id = 1) in;\nvoid main() {}");
  expect_refusal("plane.comp -o out.spv --specialize 1=0", "make the workgroup's size 0");
  put("packed.comp",
      "#version 460\nlayout(constant_id = 0) const int N = 2;\nlayout(binding = 0) buffer B { int a[N]; int b; "
      "};\nvoid main() { b = a[1]; }");
  if (!has_old_tools())
    expect_refusal("packed.comp -o out.spv --specialize N=9 --scalar-block-layout --target-env=vulkan1.0",
                   "with these specialization constants, the module is invalid");
  put("pair.spvasm", R"(OpCapability Shader
      OpCapability Linkage
      OpMemoryModel Logical GLSL450
      OpDecorate %n SpecId 0
      %int = OpTypeInt 32 1
      %n = OpSpecConstant %int 2
      %Pair = OpTypeArray %int %n
      %Make = OpTypeFunction %Pair %int
      %make = OpFunction %Pair None %Make
      %x = OpFunctionParameter %int
      %entry = OpLabel
      %pair = OpCompositeConstruct %Pair %x %x
      OpReturnValue %pair
      OpFunctionEnd)");
  expect_refusal("pair.spvasm -o out.spv --specialize 0=3",
                 "with these specialization constants, the module is invalid");
  EXPECT_FALSE(fs::exists(folder / "out.spv"));
}

}  // namespace
}  // namespace hone::test
