#pragma once
#include <filesystem>
#include <mutex>
#include <unordered_map>

#include "driver/cli/jobs.h"

namespace hone::cli {

/// What --incremental remembers: for each output, the flags that made it, and the time and size of it and of every file
/// that went into it. An include that appears earlier in the search counts as a change. A record from another build of
/// the program only costs a full build.
class BuildRecord {
 public:
  /// Throws UserError if the file is there, but is no such record.
  BuildRecord(std::string path, const Arguments& arguments);

  /// The files that the job's output came from, if it is up to date. It then stays in the record.
  std::optional<std::vector<std::string>> sources_if_current(const Job& job);
  /// Any number of threads may call it at once.
  void note_built(const Job& job, const std::vector<std::string>& sources, const std::vector<std::string>& absent);
  void save() const;

 private:
  struct Entry {
    std::string recipe;
    std::vector<std::pair<std::string, std::string>> stamps;  // by file, the output first
  };
  static std::string recipe_of(const Job& job);

  std::string path_, recipe_;
  std::filesystem::file_time_type start_ = std::filesystem::file_time_type::clock::now();
  std::unordered_map<std::string, Entry> earlier_;
  std::unordered_map<std::string, std::string> stamps_;  // as found before the build
  std::mutex mutex_;
  std::vector<Entry> current_;
};

}  // namespace hone::cli
