#pragma once
#include "driver/cli/jobs.h"

namespace hone::cli {

struct Loaded {
  std::vector<uint32_t> words;
  std::vector<std::string> files;         // all that were read
  std::vector<std::string> absent_files;  // where includes were looked for first
  std::string warnings;                   // whole lines
  std::chrono::nanoseconds time{};
};

/// Reads, assembles or compiles the job's input. Throws UserError, which names the file.
Loaded load(const Job& job, const glsl::Settings& settings);

/// The input's name in messages.
inline std::string display_name(const Job& job) { return job.input == "-" ? "<stdin>" : job.input; }

}  // namespace hone::cli
