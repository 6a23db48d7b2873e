#pragma once
#include <mutex>
#include <unordered_map>

#include "driver/cli/sources.h"

namespace hone::cli {

/// What became of a job's input. Nothing has been written yet.
struct Product {
  Result result;
  std::vector<std::string> files;
  std::string warnings;
  Size before;
  std::chrono::nanoseconds load_time{}, optimize_time{};
  std::vector<std::string> absent_files{};
};

/// Loads and optimizes. Any number of threads may call it at once. Failures to load throw UserError.
class Worker {
 public:
  explicit Worker(const Arguments& arguments);

  Product make(const Job& job);
  /// `loaded` is in the order of the jobs.
  std::vector<Product> link(const std::vector<Job>& jobs, const std::vector<Loaded>& loaded) const;

 private:
  /// What the variants of one compilation share. It goes with the last of them.
  struct Shared {
    std::once_flag is_made;
    std::exception_ptr failure;
    Loaded loaded;
    std::optional<Specializer> specializer;
    size_t takers = 0;
  };

  const Options& options_for(const Job& job) const { return job.language == Language::Glsl ? glsl_options_ : options_; }
  const glsl::Settings& settings_for(const Job& job) const { return job.variation ? job.variation->glsl : glsl_; }
  std::shared_ptr<Shared> share(const Job& job);
  Product make_variant(const Job& job);
  bool lacks_lines(const Job& job, const Result& result) const;
  Loaded load_with_lines(const Job& job) const;
  void find_source_lines(const Job& job, Result& result) const;

  const glsl::Settings& glsl_;
  Options options_, glsl_options_;
  std::mutex mutex_;
  std::unordered_map<const Variation*, std::shared_ptr<Shared>> shared_;
};

}  // namespace hone::cli
