#include "tests/support/tools.h"

namespace hone::test {
namespace {

class CommandLine : public testing::Test {
 protected:
  static const Binary& module() {
    static const Binary kModule = compile_example(fs::path(HONE_SOURCE_DIR) / "shaders/lighting.frag");
    return kModule;
  }
  static std::string expected() { return to_bytes(optimized(module())); }

  void SetUp() override { write_file(folder / "in.spv", to_bytes(module())); }
  Outcome hone(const std::string& arguments) const { return run_shell("'" HONE_PROGRAM "' " + arguments, folder); }
  std::string file(const std::string& name) const { return read_file(folder / name); }

  void expect_refusal(const std::string& arguments, const std::string& cause) const {
    const Outcome outcome = hone(arguments);
    EXPECT_EQ(outcome.status, 1) << arguments;
    EXPECT_GE(count(outcome.err, cause), 1U) << outcome.err;
  }

  ScratchFolder folder;
};

TEST_F(CommandLine, IsSilentOnSuccess) {
  const Outcome outcome = hone("-O in.spv -o out.spv");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out + outcome.err, "");
  EXPECT_EQ(file("out.spv"), expected());
}

TEST_F(CommandLine, UsesStandardStreams) { EXPECT_EQ(hone("- -o - --stats --print-ir <in.spv").out, expected()); }

TEST_F(CommandLine, ReplacesItsInputThroughALinkAndKeepsPermissions) {
  fs::create_symlink("in.spv", folder / "link.spv");
  fs::permissions(folder / "in.spv", fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(hone("link.spv -o link.spv").status, 0);
  EXPECT_TRUE(fs::is_symlink(folder / "link.spv"));
  EXPECT_EQ(file("in.spv"), expected());
  EXPECT_EQ(fs::status(folder / "in.spv").permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(CommandLine, NamesTheFileAndTheCauseAndKeepsTheOldOutput) {
  write_file(folder / "out.spv", "earlier");
  const std::string bytes = to_bytes(module());
  const std::vector<std::pair<std::string, std::string>> inputs = {
      {"", "the file is empty"},
      {"#version 460\n", "not a SPIR-V binary but text"},
      {bytes.substr(0, bytes.size() - 1), "its size"},
      {bytes.substr(0, bytes.size() - 4), "invalid SPIR-V"}};
  for (const auto& [content, cause] : inputs) {
    write_file(folder / "bad.spv", content);
    expect_refusal("bad.spv -o out.spv", "bad.spv: " + cause);
  }
  expect_refusal("missing.spv -o out.spv", "missing.spv: cannot read");
  expect_refusal("in.spv -o nowhere/out.spv", "nowhere/out.spv: cannot write");
  EXPECT_EQ(file("out.spv"), "earlier");
}

TEST_F(CommandLine, AFailedWriteLeavesTheOldOutputAndNothingElse) {
  write_file(folder / "out.spv", "earlier");
  const Outcome outcome = run_shell("trap '' XFSZ; ulimit -f 1; '" HONE_PROGRAM "' in.spv -o out.spv", folder);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(file("out.spv"), "earlier");
  EXPECT_EQ(run_shell("ls -A", folder).out, "in.spv\nout.spv\n");
}

TEST_F(CommandLine, RefusesBadUsage) {
  expect_refusal("", "no input");
  expect_refusal("in.spv", "-o FILE");
  expect_refusal("in.spv in.spv -o out.spv", "one input");
  expect_refusal("in.spv -o out.spv --frobnicate", "--frobnicate");
  expect_refusal("in.spv -o out.spv -O3", "-O3");
  expect_refusal("in.spv -o out.spv -j0", "positive");
  expect_refusal("in.spv -o out.spv --passes=simplify,nonsense", "unknown pass 'nonsense'");
  expect_refusal("in.spv -o out.spv --target-env=glide", "glide");
  expect_refusal("in.spv -o out.spv --target-env=vulkan1.0", "in.spv: invalid SPIR-V");
  expect_refusal("in.spv -o", "needs a value");
  EXPECT_FALSE(fs::exists(folder / "out.spv"));
}

TEST_F(CommandLine, MirrorsFoldersAndGoesOnPastABadFile) {
  write_file(folder / "src/deep/a b.spv", to_bytes(module()));
  write_file(folder / "src/bad.spv", "junk");
  write_file(folder / "src/notes.txt", "not a module");
  for (const std::string jobs : {"-j1", "-j4"}) {
    const Outcome outcome = hone("src in.spv --out-dir src/out " + jobs);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(count(outcome.err, "\n"), 1U) << outcome.err;
    EXPECT_EQ(run_shell("cd src/out && find . -type f | sort", folder).out, "./deep/a b.spv\n./in.spv\n");
    EXPECT_EQ(file("src/out/deep/a b.spv"), expected());
  }
}

TEST_F(CommandLine, RefusesASharedOutputBeforeWritingAnything) {
  write_file(folder / "other/in.spv", to_bytes(module()));
  expect_refusal("in.spv other/in.spv --out-dir out", "would both be written");
  EXPECT_FALSE(fs::exists(folder / "out"));
}

TEST_F(CommandLine, RunsExactlyTheListedPassesAndReportsThem) {
  const std::string report = hone("in.spv -o out.spv --stats --passes=lower-vars-to-ssa,simplify").err;
  EXPECT_EQ(count(report, " ms\n"), 2U) << report;
  EXPECT_EQ(count(report, "\nlower-vars-to-ssa "), 1U);
  EXPECT_EQ(hone("in.spv -o - --passes=").out, to_bytes(optimized(module(), only_passes({}))));
}

TEST_F(CommandLine, DescribesItself) {
  EXPECT_EQ(count(hone("--list-passes").out, "\n"), list_passes().size());
  EXPECT_TRUE(hone("--help").out.starts_with("Usage: spirv-hone"));
  EXPECT_EQ(hone("--version").out, version() + "\n");
  EXPECT_EQ(count(hone("in.spv --print-ir").err, "func %main() {"), 1U);
}

}  // namespace
}  // namespace hone::test
