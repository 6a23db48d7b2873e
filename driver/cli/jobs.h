#pragma once
#include "driver/cli/arguments.h"

namespace hone::cli {

struct Job {
  std::string input;
  std::string output;  // empty: none is wanted
};

/// Pairs each input with its output, looking into folders, and then makes the output folders.
/// Throws UserError, before making anything, if two inputs would share an output or one would overwrite another.
std::vector<Job> plan_jobs(const Arguments& arguments);

}  // namespace hone::cli
