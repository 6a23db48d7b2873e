// The command line on SPIR-V files.
#include "tests/support/command_line.h"

namespace hone::test {
namespace {

class Modules : public CommandLine {
 protected:
  static const Binary& module() {
    static const Binary kModule = compile_example(fs::path(HONE_SOURCE_DIR) / "shaders/lighting.frag");
    return kModule;
  }
  static std::string expected() { return to_bytes(optimized(module())); }

  void SetUp() override { write_file(folder / "in.spv", to_bytes(module())); }
};

TEST_F(Modules, IsSilentOnSuccess) {
  const Outcome outcome = hone("-O in.spv -o out.spv");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out + outcome.err, "");
  EXPECT_EQ(file("out.spv"), expected());
}

TEST_F(Modules, UsesStandardStreams) {
  EXPECT_EQ(hone("- -o - --stats --print-ir <in.spv").out, expected());
  EXPECT_EQ(hone("-o - <in.spv").out, expected());
}

TEST_F(Modules, ReplacesItsInputThroughALinkAndKeepsPermissions) {
  fs::create_symlink("in.spv", folder / "link.spv");
  fs::permissions(folder / "in.spv", fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(hone("link.spv -o link.spv").status, 0);
  EXPECT_TRUE(fs::is_symlink(folder / "link.spv"));
  EXPECT_EQ(file("in.spv"), expected());
  EXPECT_EQ(fs::status(folder / "in.spv").permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Modules, NamesTheFileAndTheCauseAndKeepsTheOldOutput) {
  write_file(folder / "out.spv", "earlier");
  const std::string bytes = to_bytes(module());
  const std::vector<std::pair<std::string, std::string>> inputs = {
      {"", "the file is empty"},
      {"#version 460\n", "not a SPIR-V binary but text"},
      {"DXBC\1", "not a SPIR-V binary but DXBC"},
      {"\x1F\x8B\x08", "not a SPIR-V binary but compressed data"},
      {"version https://git-lfs.github.com/spec/v1\n", "not a SPIR-V binary but a Git LFS pointer"},
      {bytes.substr(0, 20), "invalid SPIR-V"},
      {bytes.substr(0, bytes.size() - 1), "its size"},
      {bytes.substr(0, bytes.size() - 4), "invalid SPIR-V"}};
  for (const auto& [content, cause] : inputs) {
    write_file(folder / "bad.spv", content);
    expect_refusal("bad.spv -o out.spv", "bad.spv: " + cause);
  }
  expect_refusal("missing.spv -o out.spv", "missing.spv: cannot read");
  expect_refusal("in.spv -o nowhere/out.spv", "nowhere/out.spv: cannot write");
  expect_refusal("in.spv --out-dir in.spv/out", "in.spv/out");
  expect_refusal("in.spv -o /dev/full", "/dev/full: cannot write: No space left");
  expect_refusal("in.spv -o - >/dev/full", "<stdout>: cannot write: No space left");
  fs::resize_file(folder / "bad.spv", (size_t{1} << 30U) + 4);
  expect_refusal("bad.spv -o out.spv", "bad.spv: is larger than the limit of 1 GiB");
  EXPECT_EQ(file("out.spv"), "earlier");
}

TEST_F(Modules, SaysWhatMayNotBeReadOrWritten) {
  put("locked/out.spv", "earlier");
  put("secret.spv", to_bytes(module()));
  // Permissions bind the superuser too, once it gives up the right to override them.
  const std::string program =
      "chmod 0 secret.spv; chmod 555 locked; $([ $(id -u) = 0 ] && echo setpriv "
      "--bounding-set=-dac_override,-dac_read_search) '" HONE_PROGRAM "' ";
  if (run_shell(program + "--version", folder).status != 0)
    GTEST_SKIP() << "the superuser's rights cannot be given up here";
  EXPECT_EQ(run_shell(program + "secret.spv -o out.spv", folder).err,
            "spirv-hone: secret.spv: cannot read: Permission denied\n");
  EXPECT_EQ(run_shell(program + "in.spv -o locked/out.spv", folder).err,
            "spirv-hone: locked/out.spv: cannot write: Permission denied\n");
  EXPECT_EQ(file("locked/out.spv"), "earlier");
  run_shell("chmod 755 locked", folder);
}

TEST_F(Modules, LeavesAnUnchangedOutputAlone) {
  expect_success("in.spv -o out.spv");
  const fs::file_time_type earlier = fs::last_write_time(folder / "out.spv") - std::chrono::hours(1);
  fs::last_write_time(folder / "out.spv", earlier);
  expect_success("in.spv -o out.spv");
  EXPECT_EQ(fs::last_write_time(folder / "out.spv"), earlier);
  expect_success("in.spv -o out.spv --strip-debug");
  EXPECT_GT(fs::last_write_time(folder / "out.spv"), earlier);
}

TEST_F(Modules, AreKnownByTheirContentAndLoadNoCompiler) {
  put("named.frag", to_bytes(module()));
  const Outcome outcome = run_shell("LD_DEBUG=files '" HONE_PROGRAM "' named.frag --out-dir out", folder);
  EXPECT_EQ(count(outcome.err, "glslang") + count(outcome.err, "SPIRV-Tools-opt"), 0U);
  EXPECT_EQ(file("out/named.frag"), expected());
}

TEST_F(Modules, ReadsResponseFiles) {
  for (const std::string name : {"a b.spv", "it's.spv", "c\"d.spv", "e\\f.spv", "g h.spv"})
    put(name, to_bytes(module()));
  put("inner", "'g h.spv'");
  put("list", "\xEF\xBB\xBF# a comment\r\n--out-dir=\"out put\" a\\ b.spv\r\nit's.spv \"c\\\"d.spv\" e\\f.spv @inner");
  expect_success("@list");
  EXPECT_EQ(files_in("out put"), "a b.spv\nc\"d.spv\ne\\f.spv\ng h.spv\nit's.spv\n");
  put("inner", "@inner");
  expect_refusal("@list", "nested too deeply");
  put("inner", "\"open");
  expect_refusal("@list", "inner: a quote is not closed");
  expect_refusal("@missing", "missing: cannot read");
}

TEST_F(Modules, AFailedWriteLeavesTheOldOutputAndNothingElse) {
  write_file(folder / "out.spv", "earlier");
  const Outcome outcome = run_shell("ulimit -f 1; '" HONE_PROGRAM "' in.spv -o out.spv", folder);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(file("out.spv"), "earlier");
  EXPECT_EQ(run_shell("ls -A", folder).out, "in.spv\nout.spv\n");
}

TEST_F(Modules, RefusesBadUsage) {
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

TEST_F(Modules, MirrorsFoldersAndGoesOnPastABadFile) {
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

TEST_F(Modules, GiveTheSameBytesOnAnyNumberOfThreads) {
  constexpr int kFiles = 200;
  for (int i = 0; i < kFiles; ++i) put("many/" + std::to_string(i) + ".spv", to_bytes(module()));
  expect_success("many --out-dir out -j8 -MF all.d --incremental record --report report.json");
  for (int i = 0; i < kFiles; i += 13) EXPECT_EQ(file("out/" + std::to_string(i) + ".spv"), expected());
  EXPECT_EQ(count(file("all.d"), "\n"), kFiles);
}

TEST_F(Modules, RefusesASharedOutputBeforeWritingAnything) {
  write_file(folder / "other/in.spv", to_bytes(module()));
  expect_refusal("in.spv other/in.spv --out-dir out", "would both be written");
  EXPECT_FALSE(fs::exists(folder / "out"));
}

TEST_F(Modules, RunsExactlyTheListedPassesAndReportsThem) {
  const std::string report = hone("in.spv -o out.spv --stats --passes=lower-vars-to-ssa,simplify").err;
  EXPECT_EQ(count(report, " ms\n"), 2U) << report;
  EXPECT_EQ(count(report, "\nlower-vars-to-ssa "), 1U);
  EXPECT_EQ(hone("in.spv -o - --passes=").out, to_bytes(optimized(module(), only_passes({}))));
}

TEST_F(Modules, DescribesItself) {
  EXPECT_EQ(count(hone("--list-passes").out, "\n"), list_passes().size());
  EXPECT_TRUE(hone("--help").out.starts_with("Usage: spirv-hone"));
  EXPECT_EQ(hone("--version").out, version() + "\n");
  EXPECT_EQ(count(hone("in.spv --print-ir").err, "func %main() {"), 1U);
}

}  // namespace
}  // namespace hone::test
