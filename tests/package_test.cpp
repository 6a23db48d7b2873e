// The project as others build with it: installed, packed, fetched, and through its CMake function.
#include <gtest/gtest.h>

#include <sstream>
#include <thread>

#include "tests/support/tools.h"

namespace hone::test {
namespace {

const std::string kCmake = "'" HONE_CMAKE "' ";

class Package : public testing::Test {
 protected:
  std::string run(const std::string& command) const {
    const Outcome outcome = run_shell(command, folder);
    if (outcome.status != 0) throw std::runtime_error(command + "\n" + outcome.out + outcome.err);
    return outcome.out + outcome.err;
  }
  // It is moved afterwards, so nothing may depend on where it was put.
  void install() const { run(kCmake + "--install '" HONE_BUILD_DIR "' --prefix first && mv first 'the prefix'"); }
  void copy_example(const std::string& name) const { run("cp -r '" HONE_SOURCE_DIR "/examples/" + name + "' project"); }
  void configure(const std::string& more = "-G Ninja") const {
    run(kCmake + "-S project -B 'the build' -DCMAKE_PREFIX_PATH=\"$PWD/the prefix\" " + more);
  }
  std::string build() const { return run(kCmake + "--build 'the build'"); }

  void expect_consumers_work(const std::vector<std::string>& programs) const {
    const Binary input = compile_example(fs::path(HONE_SOURCE_DIR) / "shaders/lighting.frag");
    write_file(folder / "in.spv", to_bytes(input));
    const std::string expected = std::to_string(input.size()) + " words became " +
                                 std::to_string(optimized(input, with_flags({"-O", "--strip-debug"})).size()) + "\n";
    for (const std::string& program : programs) EXPECT_EQ(run("env -i " + program + " in.spv"), expected) << program;
  }

  ScratchFolder folder;
};

TEST_F(Package, IsFoundByCmakeAndPkgConfig) {
  install();
  copy_example("library");
  configure();
  build();
  run("ln -s 'the prefix' prefix; export PKG_CONFIG_PATH=$(dirname $(find $PWD/prefix/ -name spirv-hone.pc)); "
      "cc -std=c99 -Wall -Wpedantic -Werror project/from_c.c $(pkg-config --cflags --libs spirv-hone) -o by-hand");
  expect_consumers_work({"'the build/from-c'", "'the build/from-cxx'", "./by-hand"});
  EXPECT_EQ(count(run("ldd by-hand"), "mimalloc") + count(run("ldd by-hand"), HONE_SOURCE_DIR), 0U);
  EXPECT_EQ(count(read_file(folder / "prefix/share/man/man1/spirv-hone.1"), "\\-\\-legalize\\-hlsl"), 1U);
}

TEST_F(Package, IsFetchedFromGitWithoutItsTests) {
  run("mkdir repository && cd '" HONE_SOURCE_DIR
      "' && cp -r CMakeLists.txt backend driver frontend ir passes shaders tests \"$OLDPWD/repository\" "
      "&& mkdir \"$OLDPWD/repository/external\" && cp external/*.cmake \"$OLDPWD/repository/external\"");
  run("cd repository && git init -q -b main && git add . && git -c user.name=test -c user.email=test@example.invalid "
      "commit -qm all");
  copy_example("library");
  run("echo '#include \"driver/optimizer.h\"' >>project/from_cxx.cpp");
  run(kCmake +
      "-S project -B build -G Ninja -DHONE_GIT_URL=file://$PWD/repository '-DCMAKE_PREFIX_PATH=" HONE_DEPENDENCIES
      "' '-DSPIRV-Headers_DIR=" HONE_HEADERS_PACKAGE "'");
  const std::string log = run(kCmake + "--build build");
  EXPECT_EQ(count(log, "_test") + count(log, "/cli/"), 0U) << log;
  expect_consumers_work({"build/from-c", "build/from-cxx"});
}

TEST_F(Package, IsAnArchiveThatNeedsNothingOfTheCheckout) {
  run("'" HONE_CPACK "' --config '" HONE_BUILD_DIR
      "/CPackConfig.cmake' -B \"$PWD/packed\" && mkdir unpacked && tar xf packed/*.tar.gz -C unpacked "
      "--strip-components=1");
  const std::string log =
      run("cp '" HONE_SOURCE_DIR
          "/shaders/lighting.frag' . && env -i LD_DEBUG=libs unpacked/bin/spirv-hone lighting.frag -o out.spv");
  EXPECT_NE(count(log, "libspirv-hone-glsl"), 0U);
  EXPECT_EQ(count(log, HONE_SOURCE_DIR) + count(log, HONE_BUILD_DIR), 0U) << log;
  const std::string as_built =
      run("env -i LD_DEBUG=libs '" HONE_BUILD_DIR "/bin/spirv-hone' lighting.frag -o built.spv");
  EXPECT_EQ(count(log, "calling init"), count(as_built, "calling init")) << "an optional library was not packed";
  EXPECT_EQ(read_file(folder / "out.spv"), to_bytes(optimized(compile_example(folder / "lighting.frag", "vulkan1.0"))));
}

#ifdef HONE_VULKAN_DRIVER
TEST_F(Package, BuildsTheExampleWhichDrawsATriangle) {
  install();
  copy_example("triangle");
  configure("-G Ninja '-DVulkan_ROOT=" HONE_DEPENDENCIES "'");
  build();
  std::istringstream picture(run("VK_ICD_FILENAMES='" HONE_VULKAN_DRIVER "' 'the build/triangle' 2>/dev/null"));
  std::vector<std::string> pixels;
  for (std::string line; std::getline(picture, line);) pixels.push_back(line);
  ASSERT_EQ(pixels.size(), 1U + 64 * 64);
  EXPECT_EQ(pixels[1], "0 0 0");
  int red = 0;
  int green = 0;
  int blue = 0;
  std::istringstream(pixels[1 + 32 * 64 + 32]) >> red >> green >> blue;
  EXPECT_NEAR(red, 100, 2);  // halfway from the red corner, at a brightness of 0.8
  EXPECT_NEAR(green + blue, 104, 2);
}
#endif

class AddShaders : public Package, public testing::WithParamInterface<std::string> {
 protected:
  // Each shader warns of its own name, which shows when it is compiled.
  void put_shader(const std::string& name, const std::string& header) const {
    write_file(folder / "project" / (name + " shader.comp"),
               "#version 460\n#extension GL_compiled_" + name + " : warn\n#include <" + header +
                   ">\nlayout(binding = 0) buffer B { int r; };\nvoid main() { r = VALUE + OFFSET; }\n");
  }
  void put_project(const std::string& offset) const {
    write_file(folder / "project/CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.21)\nproject(p NONE)\nfind_package(spirv-hone REQUIRED)\n"
               "spirv_hone_add_shaders(art SOURCES \"a shader.comp\" \"b shader.comp\" \"c shader.comp\" "
               "INCLUDE_DIRECTORIES \"my headers\"\n"
               "  DEFINES \"OFFSET=" +
                   offset + "\" $<$<BOOL:0>:NEVER> \"$<1:ONE;TWO=f(1,2)>\" OPTIONS -Os OUTPUT_DIRECTORY spv)\n");
  }
  std::string compiled_by_build() const {
    const std::string log = build();
    // File times move in ticks, and build tools do not see an edit that has the time of their stamp.
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    std::string names = count(log, "Building the shaders") == 1 ? "ran:" : "";
    for (const std::string name : {"a", "b", "c"}) names += count(log, "GL_compiled_" + name) != 0 ? name : "";
    return names;
  }
};

TEST_P(AddShaders, CompilesOnlyWhatChanged) {
  install();
  put_project("(1 + 0)");
  put_shader("a", "one.h");
  put_shader("b", "one.h");
  put_shader("c", "other.h");
  for (const std::string name : {"one.h", "other.h"})
    write_file(folder / "project/my headers" / name, "#define VALUE 10\n");
  configure("-G '" + GetParam() + "'");
  EXPECT_EQ(compiled_by_build(), "ran:abc");
  EXPECT_EQ(compiled_by_build(), "");

  const fs::path output = folder / "the build/spv/a shader.comp.spv";
  const fs::file_time_type first = fs::last_write_time(output);
  write_file(folder / "project/my headers/other.h", "#define VALUE 200\n");
  EXPECT_EQ(compiled_by_build(), "ran:c");
  write_file(folder / "project/my headers/one.h", "#define VALUE 10  // the same\n");
  EXPECT_EQ(compiled_by_build(), "ran:ab");
  EXPECT_EQ(fs::last_write_time(output), first);
  EXPECT_EQ(compiled_by_build(), "");

  fs::remove(output);
  EXPECT_EQ(compiled_by_build(), "ran:a");
  EXPECT_EQ(compiled_by_build(), "");
  write_file(folder / "project/my headers/other.h", "nonsense\n");
  for (int attempt = 0; attempt < 2; ++attempt) EXPECT_THROW(build(), std::runtime_error);
  put_shader("c", "one.h");
  fs::remove(folder / "project/my headers/other.h");
  EXPECT_EQ(compiled_by_build(), "ran:c");
  EXPECT_EQ(compiled_by_build(), "");

  put_project("5");
  EXPECT_EQ(compiled_by_build(), "ran:abc");
  EXPECT_EQ(count(disassemble(to_words(read_file(output))), "OpConstant %int 15"), 1U);
  EXPECT_EQ(compiled_by_build(), "");
}

TEST_P(AddShaders, TakesGeneratedFilesAndRefusesASharedOutput) {
  install();
  put_shader("a", "made.h");
  write_file(folder / "project/header", "#define VALUE 1\n#define OFFSET 2\n");
  const std::string project = R"(cmake_minimum_required(VERSION 3.21)
      project(p NONE)
      find_package(spirv-hone REQUIRED)
      add_custom_command(OUTPUT made.comp COMMAND cp "${PROJECT_SOURCE_DIR}/a shader.comp" made.comp VERBATIM)
      add_custom_command(OUTPUT made.h COMMAND cp "${PROJECT_SOURCE_DIR}/header" made.h VERBATIM)
      spirv_hone_add_shaders(art SOURCES made.comp DEPENDS made.h INCLUDE_DIRECTORIES "${PROJECT_BINARY_DIR}")
      )";
  write_file(folder / "project/CMakeLists.txt", project);
  configure("-G '" + GetParam() + "'");
  EXPECT_EQ(compiled_by_build(), "ran:a");
  EXPECT_EQ(compiled_by_build(), "");
  write_file(folder / "project/CMakeLists.txt", project + "spirv_hone_add_shaders(more SOURCES made.comp)\n");
  EXPECT_EQ(count(run(kCmake + "'the build' || true"), "OUTPUT_DIRECTORY"), 1U);
}

INSTANTIATE_TEST_SUITE_P(With, AddShaders, testing::Values("Ninja", "Unix Makefiles"),
                         [](const auto& test) { return identifier(test.param); });

}  // namespace
}  // namespace hone::test
