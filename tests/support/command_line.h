#pragma once
#include <gtest/gtest.h>

#include "tests/support/tools.h"

namespace hone::test {

/// Runs the real program in a scratch folder.
class CommandLine : public testing::Test {
 protected:
  Outcome hone(const std::string& arguments) const { return run_shell("'" HONE_PROGRAM "' " + arguments, folder); }
  std::string file(const std::string& name) const { return read_file(folder / name); }
  std::string listing(const std::string& name) const { return disassemble(to_words(file(name))); }
  void put(const std::string& name, const std::string& content) const { write_file(folder / name, content); }
  std::string files_in(const std::string& name) const {
    return run_shell("cd '" + name + "' && find . -type f | cut -c3- | LC_ALL=C sort", folder).out;
  }

  void expect_success(const std::string& arguments) const {
    const Outcome outcome = hone(arguments);
    EXPECT_EQ(outcome.status, 0) << arguments;
    EXPECT_EQ(outcome.out + outcome.err, "") << arguments;
  }
  void expect_refusal(const std::string& arguments, const std::string& cause) const {
    const Outcome outcome = hone(arguments);
    EXPECT_EQ(outcome.status, 1) << arguments;
    EXPECT_EQ(count(outcome.err, cause), 1U) << arguments << "\n" << outcome.err;
    EXPECT_EQ(count(outcome.err, "\n"), 1U) << outcome.err;
  }

  ScratchFolder folder;
};

}  // namespace hone::test
