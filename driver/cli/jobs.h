#pragma once
#include "driver/cli/arguments.h"

namespace hone::cli {

enum class Language : uint8_t { Binary, Assembly, Glsl };

/// What a manifest says of one variant. Variants that differ only in specialization share it, and one compilation.
struct Variation {
  std::string manifest;
  glsl::Settings glsl;
  size_t users = 0;
};

struct Job {
  std::string input;
  std::string name;    // the output's, within its folder
  std::string output;  // empty: none is wanted
  Language language = Language::Binary;
  std::optional<glsl::Stage> stage;
  std::shared_ptr<const Variation> variation;
  std::vector<Specialization> specializations;
};

/// A job with its language and name, as the file's own name and start give them.
Job job_for(const Input& input);

/// Pairs each input with its output, looking into folders and manifests, and then makes the output folders.
/// Throws UserError, before making anything, if two things would be written to one file, or one over another's input.
std::vector<Job> plan_jobs(const Arguments& arguments);

/// The dependency file of a job that has its own.
inline std::string depfile_of(const Job& job) { return job.output + ".d"; }

}  // namespace hone::cli
