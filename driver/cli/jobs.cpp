#include "driver/cli/jobs.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <unordered_map>

namespace hone::cli {
namespace {

namespace fs = std::filesystem;

void add_folder(std::vector<Job>& jobs, const fs::path& folder, const fs::path& output_folder) {
  std::vector<fs::path> found;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
    std::error_code missing;
    if (!entry->is_directory(missing)) {
      const fs::path extension = entry->path().extension();
      if (extension == ".spv" || extension == ".SPV") found.push_back(entry->path());
    } else if (fs::equivalent(entry->path(), output_folder, missing)) {
      entry.disable_recursion_pending();  // it holds the results of an earlier run
    }
  }
  if (found.empty()) throw UserError(folder.string() + ": the folder holds no .spv files");
  std::ranges::sort(found);
  for (const fs::path& file : found) jobs.push_back({file, output_folder / file.lexically_relative(folder)});
}

// A name that is the same however the file's folder is spelled. Resolving is slow, and folders are few.
class Resolver {
 public:
  std::string operator()(const std::string& path) {
    const size_t name = path.rfind('/') + 1;
    const auto [entry, is_new] = folders_.try_emplace(path.substr(0, name));
    if (is_new) {
      std::error_code unreachable;  // reading or writing the file will say so
      entry->second = fs::weakly_canonical(fs::absolute(entry->first + "."), unreachable) / "";
      if (unreachable) entry->second = entry->first;
    }
    return entry->second + path.substr(name);
  }

 private:
  std::unordered_map<std::string, std::string> folders_;
};

void refuse_collisions(const std::vector<Job>& jobs) {
  Resolver resolve;
  std::unordered_map<std::string, const Job*> writers;
  for (const Job& job : jobs) {
    const auto [entry, is_new] = writers.try_emplace(resolve(job.output), &job);
    if (!is_new)
      throw UserError(entry->second->input + " and " + job.input + " would both be written to " + job.output);
  }
  for (const Job& job : jobs) {
    const auto writer = writers.find(resolve(job.input));
    if (writer != writers.end() && writer->second != &job) {
      throw UserError("the result for " + writer->second->input + " would overwrite the input " + job.input);
    }
  }
}

}  // namespace

std::vector<Job> plan_jobs(const Arguments& arguments) {
  if (!arguments.output_folder) return {{arguments.inputs[0], arguments.output.value_or("")}};
  const std::string& output_folder = *arguments.output_folder;
  std::vector<Job> jobs;
  for (const std::string& input : arguments.inputs) {
    if (input == "-") throw UserError("standard input has no name to keep; use -o");
    std::error_code missing;  // reading it will say so, and the other files go ahead
    if (!input.ends_with(".spv") && fs::is_directory(input, missing)) {
      add_folder(jobs, input, output_folder);
    } else {
      jobs.push_back(
          {input, output_folder + (output_folder.ends_with('/') ? "" : "/") + input.substr(input.rfind('/') + 1)});
    }
  }
  refuse_collisions(jobs);
  std::set<std::string> folders;
  for (const Job& job : jobs) folders.insert(job.output.substr(0, job.output.rfind('/') + 1));
  for (const std::string& folder : folders) fs::create_directories(folder);
  return jobs;
}

}  // namespace hone::cli
