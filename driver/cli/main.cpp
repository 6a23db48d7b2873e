#include <algorithm>
#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <filesystem>
#include <mutex>
#include <thread>

#include "driver/cli/files.h"
#include "driver/cli/jobs.h"

namespace hone::cli {
namespace {

constexpr int kBadInput = 1;
constexpr int kOurFault = 3;

void print(std::FILE* stream, std::string_view text) { std::fwrite(text.data(), 1, text.size(), stream); }

void print_statistics(const Statistics& statistics) {
  std::fprintf(stderr, "%-26s %12s %12s\n", "", "before", "after");
  std::fprintf(stderr, "%-26s %12" PRIu64 " %12" PRIu64 "\n", "bytes", statistics.before.bytes, statistics.after.bytes);
  std::fprintf(stderr, "%-26s %12" PRIu64 " %12" PRIu64 "\n", "instructions in functions",
               statistics.before.instructions, statistics.after.instructions);
  std::fprintf(stderr, "\n%-26s %12s %12s\n", "pass", "changes", "time");
  for (const PassStatistics& pass : statistics.passes) {
    if (pass.runs == 0) continue;
    std::fprintf(stderr, "%-26s %12" PRIu64 " %9.3f ms\n", std::string(pass.name).c_str(), pass.changes,
                 std::chrono::duration<double, std::milli>(pass.time).count());
  }
}

class Batch {
 public:
  explicit Batch(const Arguments& arguments) : options_(arguments.options), jobs_(plan_jobs(arguments)) {}

  int run(unsigned threads) {
    if (threads == 0) threads = jobs_.size() == 1 ? 1 : std::thread::hardware_concurrency();
    const auto work = [this] {
      for (size_t i = next_++; i < jobs_.size(); i = next_++) run_job(jobs_[i]);
    };
    std::vector<std::thread> helpers;
    while (helpers.size() + 1 < std::min<size_t>(threads, jobs_.size())) helpers.emplace_back(work);
    work();
    for (std::thread& helper : helpers) helper.join();
    if (options_.collect_statistics && !statistics_.passes.empty()) print_statistics(statistics_);
    return status_;
  }

 private:
  void report(int status, const std::string& file, const std::string& message) {
    const std::scoped_lock lock(mutex_);
    print(stderr, "spirv-hone: " + file + ": " + message + "\n");
    status_ = std::max(status_, status);
  }

  void run_job(const Job& job) {
    std::string file = job.input == "-" ? "<stdin>" : job.input;
    try {
      const Result result = optimize(read_module(job.input), options_);
      if (result.status == Status::BadInput) return report(kBadInput, file, result.message);
      if (result.status != Status::Ok)
        return report(kOurFault, file, "internal error, a bug in spirv-hone; nothing was written: " + result.message);
      file = job.output == "-" ? "<stdout>" : job.output;
      if (!job.output.empty()) write_module(job.output, result.words);
      const std::scoped_lock lock(mutex_);
      if (options_.print_ir) print(stderr, (jobs_.size() > 1 ? "; " + job.input + "\n" : "") + result.ir);
      statistics_.add(result.statistics);
    } catch (const std::exception& error) {
      report(kBadInput, file, error.what());
    }
  }

  const Options& options_;
  std::vector<Job> jobs_;
  std::atomic<size_t> next_ = 0;
  std::mutex mutex_;  // guards standard error and what follows
  int status_ = 0;
  Statistics statistics_;
};

int run(const Arguments& arguments) {
  switch (arguments.action) {
    case Arguments::Action::Optimize: return Batch(arguments).run(arguments.jobs);
    case Arguments::Action::Help: print(stdout, help_text()); break;
    case Arguments::Action::Version: print(stdout, version() + "\n"); break;
    case Arguments::Action::ListPasses:
      for (const PassDescription& pass : list_passes())
        std::printf("%-26s %s\n", std::string(pass.name).c_str(), std::string(pass.summary).c_str());
  }
  return 0;
}

}  // namespace
}  // namespace hone::cli

int main(int argc, char** argv) {
  try {
    return hone::cli::run(hone::cli::parse_arguments(argc, argv));
  } catch (const std::filesystem::filesystem_error& error) {
    std::fprintf(stderr, "spirv-hone: %s: %s\n", error.path1().c_str(), error.code().message().c_str());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "spirv-hone: %s\n", error.what());
  }
  return hone::cli::kBadInput;
}
