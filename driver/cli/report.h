#pragma once
#include "driver/cli/jobs.h"

namespace hone::cli {

/// What --report says of one job.
struct ReportEntry {
  std::string error = "another stage failed";  // until the job has an outcome of its own; empty on success
  Size before, after;
  std::chrono::nanoseconds load_time{}, optimize_time{};
  std::vector<MemoryVariable> variables;
};

/// JSON; docs/build-step.md gives its format. There is an entry for each job.
std::string format_report(const std::vector<Job>& jobs, const std::vector<ReportEntry>& entries);
/// The table that --stats prints.
std::string format_statistics(const Statistics& statistics);

}  // namespace hone::cli
