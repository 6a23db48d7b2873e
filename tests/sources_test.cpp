// The command line as a build step: sources, manifests, headers, dependencies and reports.
#include <nlohmann/json.hpp>

#include "tests/support/command_line.h"

namespace hone::test {
namespace {

std::string fragment(const std::string& value, const std::string& before = "") {
  return "#version 460\n" + before + "\nlayout(location = 0) out float result;\nvoid main() { result = " + value +
         "; }\n";
}

class Sources : public CommandLine {
 protected:
  void expect_result(const std::string& name, const std::string& value) const {
    EXPECT_EQ(count(listing(name), "OpStore %result %float_" + value + "\n"), 1U) << name << "\n" << listing(name);
  }
};

TEST_F(Sources, OfEveryKindMixWithModulesAndFolders) {
  const Binary module = compile_glsl(fragment("3"), "frag", "vulkan1.1");
  put("a.frag", fragment("1"));
  put("src/deep/b.frag.glsl", fragment("2"));
  put("src/c.spvasm", "; Version: 1.3\n" + disassemble(module));
  put("src/d.spv", to_bytes(module));
  put("src/common.glsl", "not a shader");
  put("e.glsl",
      fragment("5", "#ifdef VS\n#pragma shader_stage(vertex)\n#else\n# pragma shader_stage( fragment )\n#endif"));
  put("src/ogre.mesh", std::string("mesh\0data", 9));
  put("src/._d.spv", "what macOS adds to an archive");
  put("f.txt", fragment("6"));
  expect_success("a.frag src e.glsl -fshader-stage=frag f.txt --out-dir out -j3");
  EXPECT_EQ(files_in("out"), "a.frag.spv\nc.spv\nd.spv\ndeep/b.frag.spv\ne.spv\nf.txt.spv\n");
  expect_result("out/deep/b.frag.spv", "2");
  EXPECT_EQ(file("out/c.spv").substr(0, 8), file("out/d.spv").substr(0, 8));
  EXPECT_EQ(file("out/a.frag.spv"), to_bytes(optimized(compile_glsl(fragment("1"), "frag", "vulkan1.0"))));
  EXPECT_EQ(hone("-fshader-stage=fragment - -o - <a.frag").out, file("out/a.frag.spv"));
  EXPECT_EQ(count(listing("out/e.spv"), "OpEntryPoint Fragment"), 1U);
  fs::create_symlink("f.txt", folder / "link.frag");
  expect_refusal("link.frag -o f.txt", "would overwrite the input link.frag");
  expect_refusal("src/common.glsl -o x.spv", "its stage is not known");
  expect_refusal("a.frag -o ./a.frag", "would overwrite the input a.frag");
}

TEST_F(Sources, AreNeverOverwritten) {
  put("a.frag", fragment("1"));
  put("b.frag", fragment("2"));
  expect_success("b.frag -o b.spv");
  for (const char* slip :
       {"--report a.frag b.frag", "b.frag -o a.frag", "b.spv -o a.frag", "b.frag -o c.spv -MF a.frag"})
    expect_refusal(slip, "a.frag: this is a shader's source");
  expect_refusal("--report b.spv a.frag", "b.spv: this is a module");
  EXPECT_EQ(file("a.frag"), fragment("1"));
  for (int run = 0; run < 2; ++run) expect_success("b.spv -o module.frag");
}

TEST_F(Sources, GiveWayToTheirCompiledModulesInAFolderUnlessThoseAreTheOutputs) {
  put("src/a.frag", fragment("1"));
  put("src/a.frag.spv", to_bytes(compile_glsl(fragment("2"), "frag")));
  expect_success("src --out-dir out");
  expect_result("out/a.frag.spv", "2");
  EXPECT_EQ(count(hone("src -DA --out-dir out").err, "warning: src/a.frag.spv is taken as the input"), 1U);
  expect_refusal("src/a.frag src/a.frag.spv --out-dir out", "would both be written");
  expect_success("src --out-dir src");
  expect_result("src/a.frag.spv", "1");
}

TEST_F(Sources, TakeDefinesTargetsAndDebugInformation) {
  put("a.frag", fragment("A + B(2)", "#ifndef C\n#error no C\n#endif"));
  expect_success("a.frag -DA=9 -D A=1 '-DB(x)=x*3' -DC --target-env=vulkan1.3 -g -o a.spv");
  expect_result("a.spv", "7");
  EXPECT_EQ(to_words(file("a.spv"))[1], 0x10600U);
  EXPECT_NE(count(listing("a.spv"), "OpLine"), 0U);
  expect_refusal("a.frag -D1=2 -o a.spv", "cannot be the name of a macro");
  expect_refusal("a.frag --target-env=opencl2.2 -o a.spv", "GLSL cannot be compiled for opencl2.2");
  put("packed.comp",
      "#version 460\n#extension GL_EXT_scalar_block_layout : require\nlayout(binding = 0, scalar) buffer B { float a; "
      "vec3 b[2]; };\nvoid main() { a = b[1].x; }");
  expect_success("packed.comp --target-env=vulkan1.2 -o a.spv");
}

TEST_F(Sources, IncludeFilesAndListThemAsDependencies) {
  put("my src/a.frag",
      fragment("near() + far()", "#include \"near #1.h\"\n#include <lib/$far.h>\n#include \"lib/$far.h\""));
  put("my src/near #1.h", "\xEF\xBB\xBF// h\xC3\xA9llo\r\nfloat near() { return 1; }");
  put("inc/lib/$far.h", "#pragma once\r\n#include \"beside.h\"\r\nfloat far() { return BESIDE; }\r\n");
  put("inc/lib/beside.h", "#define BESIDE \\\r\n 2\r\n");
  expect_success("'my src/a.frag' -I inc -MD -o 'a b.spv'");
  expect_result("a b.spv", "3");
  const std::string files = ": my\\ src/a.frag my\\ src/near\\ \\#1.h inc/lib/$$far.h inc/lib/beside.h\n";
  EXPECT_EQ(file("a b.spv.d"), "a\\ b.spv" + files);
  expect_success("'my src' -Iinc -MD -MF all.d --out-dir out");
  EXPECT_EQ(file("all.d"), "out/a.frag.spv" + files);
  EXPECT_EQ(files_in("out"), "a.frag.spv\n");
}

TEST_F(Sources, HeedPragmaOnceOnlyWhereItIsReachedAndKeepTheirIncludes) {
  put("a.frag", fragment("0\n#include \"add.h\"\n#include \"add.h\"\n"));
  put("add.h", "#ifdef ONCE\n#pragma once\n#endif\n+ 1");
  for (const auto& [flag, sum] : {std::pair("", "2"), {"-DONCE", "1"}}) {
    expect_success(std::string("a.frag -o a.spv ") + flag);
    expect_result("a.spv", sum);
  }
  expect_refusal("a.frag --format=c -o add.h", "would overwrite the input add.h");
  expect_refusal("a.frag -o a.spv -MF add.h", "would overwrite the input add.h");
}

TEST_F(Sources, ReportErrorsAsCompilersDo) {
  put("out/a.frag.spv", "earlier");
  put("a.frag", fragment("1", "#include \"bad.h\""));
  put("bad.h", "\n\nfloat f() { return missing; }\n");
  put("b.spvasm", "OpCapability Shader\nOpFrobnicate\n");
  put("c.frag", fragment("1"));
  const Outcome outcome = hone("a.frag b.spvasm c.frag --out-dir out -j1");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(outcome.err.starts_with("bad.h:3: error: 'missing' : undeclared identifier\nb.spvasm:2: error: "))
      << outcome.err;
  EXPECT_EQ(file("out/a.frag.spv"), "earlier");
  expect_result("out/c.frag.spv", "1");
  put("bad.h", "#include \"bad.h\"\n");
  EXPECT_EQ(count(hone("a.frag -o a.spv").err, "bad.h:1: error: '#include' : includes are nested too deeply"), 1U);
  fs::remove(folder / "bad.h");
  EXPECT_TRUE(hone("a.frag -o a.spv").err.starts_with("a.frag:2: error: '#include' : no such file"));
  put("a.frag", fragment("declared()", "float declared();"));
  expect_refusal("a.frag -o a.spv", "found: declared(");
  std::string endless = "result";
  for (int i = 0; i < 100000; ++i) endless += "+result";
  put("a.frag", fragment(endless));
  expect_refusal("c.frag a.frag --out-dir out -j2", "a.frag: glslang crashed");
  put("a.frag", std::string("\xFF\xFE#\0v\0", 6));
  expect_refusal("a.frag -o a.spv", "a.frag: is UTF-16 text");
}

TEST_F(Sources, BecomeHeadersThatCompile) {
  put("src/2d/sprite \xC3\xA9*.frag", fragment("1"));
  put("src/int.frag", fragment("2"));
  expect_success("src --format=c --out-dir out");
  expect_success("src/int.frag --format=c -o int.h");
  expect_success("src/int.frag -o int.spv");
  put("main.c",
      "#include <stdio.h>\n#include \"out/2d/sprite \xC3\xA9*.frag.spv.h\"\n#include \"out/int.frag.spv.h\"\n#include "
      "\"int.h\"\n#include \"int.h\"\n"
      "int main(void) { fwrite(int_frag_spv, sizeof int_frag_spv, 1, stdout); return "
      "shader_2d_sprite_c3a9__frag_spv[0] != int_spv[0]; }\n");
  const Outcome outcome = run_shell("cc -std=c99 -Wall -Wpedantic -Werror main.c && ./a.out", folder);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, file("int.spv"));
  put("src/2d_sprite_c3a9_.frag", fragment("3"));
  expect_refusal("src --format=c --out-dir out", "would both define");
}

TEST_F(Sources, AreBuiltAgainOnlyIfOutOfDate) {
  put("a.frag", fragment("A", "#include \"a.h\"\n#extension GL_unknown_a : warn"));
  put("b.frag", fragment("2", "#extension GL_unknown_b : warn"));
  put("a.h", "#define A 1\n");
  const auto compiled = [&](const std::string& more) {
    const std::string warnings = hone("a.frag b.frag --out-dir out --incremental record -MF all.d " + more).err;
    return std::string(count(warnings, "GL_unknown_a"), 'a') + std::string(count(warnings, "GL_unknown_b"), 'b');
  };
  EXPECT_EQ(compiled(""), "ab");
  EXPECT_EQ(compiled(""), "");
  EXPECT_EQ(file("all.d"), "out/a.frag.spv: a.frag a.h\nout/b.frag.spv: b.frag\n");
  put("a.h", "#define A 10\n");
  EXPECT_EQ(compiled(""), "a");
  expect_result("out/a.frag.spv", "10");
  fs::remove(folder / "out/b.frag.spv");
  EXPECT_EQ(compiled(""), "b");
  EXPECT_EQ(compiled("-DMORE"), "ab");
  put("record", file("record").substr(0, 60));
  EXPECT_EQ(compiled("-DMORE"), "ab");
  expect_refusal("a.frag --out-dir out --incremental a.h", "would overwrite this file");
}

TEST_F(Sources, AreBuiltAgainIfAnotherIncludeComesFirst) {
  put("a.frag", fragment("A", "#include \"a.h\""));
  for (const auto& [header, value] : {std::pair("far/a.h", "1"), {"near/a.h", "2"}, {"a.h", "3"}}) {
    put(header, std::string("#define A ") + value);
    for (int run = 0; run < 2; ++run) expect_success("a.frag -Inear -Ifar -o a.spv --incremental record -MD");
    expect_result("a.spv", value);
    EXPECT_EQ(file("a.spv.d"), std::string("a.spv: a.frag ") + header + "\n");
  }
}

TEST_F(Sources, ShowProgressOnlyOnATerminal) {
  put("quick.frag", fragment("1"));
  const std::string slow = "mkfifo slow.frag; (sleep 0.6; cat quick.frag >slow.frag) & ";
  const std::string command = "'" HONE_PROGRAM "' slow.frag quick.frag -j1 --out-dir out";
  EXPECT_EQ(
      count(run_shell(slow + "script -qec \"" + command + "\" /dev/null", folder).out, "\rspirv-hone: 1 of 2 shaders"),
      1U);
  const Outcome logged = run_shell("rm slow.frag; " + slow + command, folder);
  EXPECT_EQ(logged.out + logged.err, "");
}

TEST_F(Sources, AreReportedWithWhatStaysInMemory) {
  const std::string name = "bl\"ur\\.frag";
  put(name,
      "#version 460\nlayout(location = 0) in vec4 v;\nlayout(location = 0) out float result;\nvoid main() {\n"
      "  float weights[40]; for (int i = 0; i < 40; i++) weights[i] = v.x * i; float direct[2] = float[](v.x, v.w);\n  "
      "result = weights[int(v.w)] + "
      "direct[1];\n}\n");
  put("broken.frag", "#version 460\nnonsense\n");
  EXPECT_EQ(hone("'" + name + "' broken.frag -O --strip-debug --out-dir out --report report.json").status, 1);
  const auto report = nlohmann::json::parse(file("report.json"));
  const auto& shader = report["shaders"][0];
  EXPECT_EQ(shader["input"], name);
  EXPECT_EQ(shader["bytes"]["after"], file(shader["output"]).size());
  EXPECT_LT(shader["instructions"]["after"], shader["instructions"]["before"]);
  EXPECT_GT(shader["milliseconds"]["optimize"], 0);
  EXPECT_EQ(report["total"]["bytes"], shader["bytes"]);
  ASSERT_EQ(shader["variables_in_memory"].size(), 1U);
  EXPECT_EQ(shader["variables_in_memory"][0]["message"], "`weights` is indexed dynamically at " + name + ":6");
  EXPECT_EQ(count(report["shaders"][1]["error"], "broken.frag:"), 1U);
  EXPECT_EQ(hone("'" + name + "' -O --strip-debug -o -").out, file(shader["output"]));
}

class Manifests : public Sources {
 protected:
  void SetUp() override {
    put("art/inc/base.h", "#define BASE 100\n");
    put("art/lit.frag",
        fragment(
            "BASE + SHADOWS * 10 + LIGHTS + FOG",
            "#include <base.h>\n#ifndef FOG\n#define FOG 0\n#endif\nlayout(constant_id = 0) const int LIGHTS = 0;"));
  }
  void expect_fault(const std::string& manifest, const std::string& message) const {
    put("art/m.json", manifest);
    expect_refusal("--manifest art/m.json --out-dir out", "art/m.json:" + message);
    EXPECT_FALSE(fs::exists(folder / "out"));
  }
};

TEST_F(Manifests, ExpandAxesIntoNamedVariants) {
  put("art/m.json",
      "\xEF\xBB\xBF"
      R"({
    // Paths are relative to this file.
    "include": ["inc"], "defines": {"SHADOWS": true},
    "shaders": [
      {"source": "lit.frag", "defines": {"SHADOWS": [0, 2]}, "specialize": {"LIGHTS": [1, 4]}},
      {"source": "lit.frag", "name": "fog/{FOG}", "defines": {"FOG": [null, "3 + 4"]}, "specialize": {"0": 1}}
    ]})");
  expect_success("--manifest art/m.json --out-dir out -MD -j3");
  for (const auto& [name, value] : {std::pair("lit.SHADOWS_0.LIGHTS_1.frag", "101"),
                                    {"lit.SHADOWS_0.LIGHTS_4.frag", "104"},
                                    {"lit.SHADOWS_2.LIGHTS_1.frag", "121"},
                                    {"lit.SHADOWS_2.LIGHTS_4.frag", "124"},
                                    {"fog/unset", "111"},
                                    {"fog/3___4", "118"}})
    expect_result(std::string("out/") + name + ".spv", value);
  EXPECT_EQ(count(files_in("out"), ".spv\n"), 6U);
  EXPECT_EQ(file("out/fog/unset.spv.d"), "out/fog/unset.spv: art/lit.frag art/m.json art/inc/base.h\n");
}

TEST_F(Manifests, AreRefusedWithThePlaceOfTheFault) {
  const std::string start = "{\"shaders\": [\n{\"source\": \"lit.frag\"},\n{\"source\": \"lit.frag\",\n";
  expect_fault(start + "\"define\": {}}]}", "4: error: shaders[1].define: unknown key \"define\"");
  expect_fault(start + R"("source": "x"}]})", "4: error: shaders[1].source: the key is given twice");
  expect_fault(start + "\"defines\": {\"A\": [1,\n{}]}}]}", "5: error: shaders[1].defines.A[1]: a number");
  expect_fault(start + R"("defines": {"A": []}}]})", "4: error: shaders[1].defines.A: an axis needs");
  expect_fault(start + R"("defines": {"A": "1\n#define B"}}]})", "4: error: shaders[1].defines.A: the value");
  expect_fault(start + R"("name": "x", "defines": {"A": [1, 2]}}]})", "4: error: shaders[1].name: the name lacks {A}");
  expect_fault(start + R"("name": "../x"}]})", "4: error: shaders[1].name: the name '../x' leads out");
  expect_fault(start + "}]}", "4: error: syntax error");
  expect_fault("[]", "1: error: an object is needed");
  std::string axes;
  for (int i = 0; i < 80; ++i) axes += (i == 0 ? "\"A" : ", \"A") + std::to_string(i) + "\": [0, 1]";
  expect_fault(start + "\"defines\": {" + axes + "}}]}",
               "3: error: shaders[1]: this makes more variants than the limit");
}

}  // namespace
}  // namespace hone::test
