// Runs the text tests in tests/passes; docs/testing.md gives their format.
#include <gtest/gtest.h>

#include <sstream>

#include "backend/lower.h"
#include "driver/spirv_validator.h"
#include "ir/text.h"
#include "ir/validate.h"
#include "passes/pass_runner.h"
#include "tests/support/tools.h"

namespace hone::test {
namespace {

constexpr std::string_view kPreamble = R"(Capability 1
Capability 3
Capability 5
Capability 11
Capability 22
Capability 35
Capability 61
Capability 4442
Capability 5301
Capability 5347
%glsl = ExtInstImport "GLSL.std.450"
MemoryModel 5348, 1
)";

struct Case {
  fs::path file;
  std::string title, shared, input, expected;
  bool expects_change = false;
};

std::ostream& operator<<(std::ostream& out, const Case& c) { return out << c.file.filename() << ": " << c.title; }

std::vector<Case> read_cases() {
  std::vector<Case> cases;
  for (const fs::path& file : source_files("tests/passes", ".test")) {
    std::istringstream lines(read_file(file));
    std::string shared;
    std::string* section = &shared;
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("=== ")) {
        section = &cases.emplace_back(Case{file, line.substr(4), shared, "", ""}).input;
      } else if (line == "--- becomes" || line == "--- stays") {
        cases.back().expects_change = line == "--- becomes";
        section = &cases.back().expected;
      } else if (!line.empty()) {
        *section += line + "\n";
      }
    }
  }
  return cases;
}

// The lines of `listing` that the file's shared declarations do not account for.
std::string without_shared(const std::string& listing, const std::string& shared) {
  std::istringstream lines(listing);
  std::string rest;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with('%') || count("\n" + shared, "\n" + line + "\n") == 0) rest += line + "\n";
  }
  return rest;
}

void record_expected(const Case& c, const std::string& listing) {
  std::string text = read_file(c.file);
  const std::string marker = "--- becomes\n";
  const size_t start = text.find(marker, text.find("=== " + c.title + "\n")) + marker.size();
  write_file(c.file, text.replace(start, c.expected.size(), listing));
}

class Passes : public testing::TestWithParam<Case> {};

TEST_P(Passes, GiveTheExpectedListing) {
  const Case& c = GetParam();
  std::string name = c.file.stem();
  std::ranges::replace(name, '_', '-');
  const PassId pass = find_pass(name).value();
  const std::string source = std::string(kPreamble) + c.shared + c.input;
  ASSERT_EQ(validate_spirv(lower(*parse_ir(source)), {}), "") << "the test's input is invalid";

  const std::unique_ptr<Module> m = parse_ir(source);
  validate_ir(*m);
  const std::string before = print_ir(*m, false);
  PassRunner runner(*m, {}, nullptr, true);
  EXPECT_EQ(runner.run_everywhere(pass), c.expects_change);
  const std::string after = print_ir(*m, false);
  if (!c.expects_change) {
    EXPECT_EQ(after, before);
  } else if (std::getenv("HONE_RECORD") != nullptr) {
    record_expected(c, without_shared(after, c.shared));
  } else {
    EXPECT_NE(after, before);
    EXPECT_EQ(without_shared(after, c.shared), c.expected);
  }
  EXPECT_FALSE(runner.run_everywhere(pass)) << "a second run found more to do";
  EXPECT_EQ(validate_spirv(lower(*m), {}), "");
}

INSTANTIATE_TEST_SUITE_P(Text, Passes, testing::ValuesIn(read_cases()), [](const auto& test) {
  return identifier(test.param.file.stem().string() + "_" + test.param.title);
});

TEST(PassTable, EveryPassHasTestsOfWhatItDoesAndLeavesAlone) {
  for (const Pass& pass : all_passes()) {
    const std::string text =
        read_file(fs::path(HONE_SOURCE_DIR) / "tests/passes" / (identifier(std::string(pass.name)) + ".test"));
    EXPECT_GT(count(text, "--- becomes"), 0U) << pass.name;
    EXPECT_GT(count(text, "--- stays"), 0U) << pass.name;
  }
}

}  // namespace
}  // namespace hone::test
