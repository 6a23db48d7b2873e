#pragma once
#include "driver/cli/jobs.h"

namespace hone::cli {

/// Appends a job for each variant that the manifest lists; docs/build-step.md gives its format. Its defines and include
/// folders are added to `base`. Throws UserError, naming the line and the place.
void expand_manifest(const std::string& path, const glsl::Settings& base, std::vector<Job>& jobs);

}  // namespace hone::cli
