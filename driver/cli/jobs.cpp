#include "driver/cli/jobs.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <unordered_map>

#include "driver/cli/c_header.h"
#include "driver/cli/files.h"
#include "driver/cli/manifest.h"
#include "driver/cli/user_error.h"

namespace hone::cli {
namespace {

namespace fs = std::filesystem;

bool is_module_name(std::string_view path) { return path.ends_with(".spv") || path.ends_with(".SPV"); }

bool is_source_name(const std::string& path) {
  return path.ends_with(".spvasm") || path.ends_with(".glsl") || glsl::stage_of_file(path);
}

// What editors and archivers leave beside a file, under its extension.
bool is_litter(std::string_view name) { return name.starts_with("._") || name.starts_with(".#"); }

// Meshes are often named as mesh shaders are.
bool is_source_file(const std::string& path) {
  return (path.ends_with(".spvasm") || glsl::stage_of_file(path)) && peek(path) != Content::OtherBinary;
}

// One slip, as in `--report *.frag`, must not cost a shader.
void protect_shader(const std::string& file, bool gets_a_module) {
  std::error_code missing;
  if (is_source_name(file) && fs::file_size(file, missing) != 0 && !missing && peek(file) == Content::TextOrUnknown)
    throw UserError(file + ": this is a shader's source, which is never overwritten");
  if (!gets_a_module && peek(file) == Content::Module)
    throw UserError(file + ": this is a module, which only another may overwrite");
}

// A source and its compiled module often lie side by side, and would share an output. The module is the input, since
// it may have been compiled with defines of its own, unless it is that very output.
std::set<std::string> twins_to_pass_over(std::span<const Job> found, bool is_in_place, bool has_source_flags) {
  std::unordered_map<std::string_view, const Job*> modules;  // only those named as a source's output
  for (const Job& job : found) {
    if (job.language != Language::Binary) modules.emplace(job.name, nullptr);
  }
  for (const Job& job : found) {
    if (job.language == Language::Binary && modules.contains(job.name)) modules[job.name] = &job;
  }
  std::set<std::string> passed_over;
  for (const Job& source : found) {
    if (source.language == Language::Binary || modules[source.name] == nullptr) continue;
    const std::string& module = modules[source.name]->input;
    passed_over.insert(is_in_place ? module : source.input);
    std::error_code unreadable;
    const bool is_stale = fs::last_write_time(source.input, unreadable) >
                          fs::last_write_time(module, unreadable) + std::chrono::seconds(2);
    if (is_in_place || (!is_stale && !has_source_flags)) continue;
    std::fprintf(stderr, "spirv-hone: warning: %s is taken as the input, although %s %s\n", module.c_str(),
                 source.input.c_str(), is_stale ? "is newer" : "is what -D and -g would apply to");
  }
  return passed_over;
}

void add_folder(std::vector<Job>& jobs, const Input& folder, const Arguments& arguments) {
  const fs::path output_folder = arguments.output_folder.value_or("");
  std::vector<std::string> found;
  std::error_code missing;
  for (auto entry = fs::recursive_directory_iterator(folder.path); entry != fs::end(entry); ++entry) {
    const std::string path = entry->path().generic_string();
    if (entry->is_directory(missing)) {
      if (fs::equivalent(path, output_folder, missing)) entry.disable_recursion_pending();  // an earlier run's results
    } else if (!is_litter(entry->path().filename().string()) && (is_module_name(path) || is_source_file(path))) {
      found.push_back(path);
    }
  }
  if (found.empty()) throw UserError(folder.path + ": the folder holds no .spv files or shader sources");
  std::ranges::sort(found);
  const auto first = static_cast<ptrdiff_t>(jobs.size());
  if (found.size() > jobs.size()) jobs.reserve(jobs.size() + found.size());
  for (std::string& path : found) {
    const std::string place = fs::path(path).lexically_relative(folder.path).generic_string();
    jobs.emplace_back(job_for({std::move(path), folder.stage})).name.insert(0, place.substr(0, name_start(place)));
  }
  const std::set<std::string> twins =
      twins_to_pass_over({jobs.begin() + first, jobs.end()}, fs::equivalent(folder.path, output_folder, missing),
                         !arguments.glsl.defines.empty() || arguments.glsl.debug != glsl::DebugInfo::None);
  const auto is_passed_over = [&](const Job& job) { return twins.contains(job.input); };
  jobs.erase(std::remove_if(jobs.begin() + first, jobs.end(), is_passed_over), jobs.end());
}

// A name that is the same however the file's folder is spelled. Resolving is slow, and folders are few.
class Resolver {
 public:
  std::string operator()(const std::string& path) {
    const size_t name = name_start(path);
    const auto [entry, is_new] = folders_.try_emplace(path.substr(0, name));
    if (is_new) {
      std::error_code unreachable;  // reading or writing the file will say so
      entry->second = (fs::weakly_canonical(fs::absolute(entry->first + "."), unreachable) / "").string();
      if (unreachable) entry->second = entry->first;
    }
    return entry->second + path.substr(name);
  }

 private:
  std::unordered_map<std::string, std::string> folders_;
};

void refuse_collisions(const std::vector<Job>& jobs, const Arguments& arguments) {
  struct Writer {
    std::string_view what;
    const Job* replaces;  // a module may be optimized in place
  };
  Resolver resolve;
  std::unordered_map<std::string, Writer> writers;
  const auto claim = [&](const std::string& file, Writer writer) {
    if (file.empty() || file == "-") return;
    const auto [entry, is_new] = writers.try_emplace(resolve(file), writer);
    if (is_new) return;
    throw UserError(std::string(entry->second.what).append(" and ").append(writer.what) + " would both be written to " +
                    file);
  };
  for (const Job& job : jobs) {
    const bool stays_a_module = job.language == Language::Binary && !arguments.writes_headers && !job.variation;
    claim(job.output, {job.input, stays_a_module ? &job : nullptr});
    if (arguments.writes_depfiles && !arguments.depfile) claim(depfile_of(job), {job.input, nullptr});
  }
  claim(arguments.report.value_or(""), {"the report", nullptr});
  claim(arguments.depfile.value_or(""), {"the dependencies", nullptr});
  claim(arguments.record.value_or(""), {"the record of outputs", nullptr});
  const auto protect = [&](const std::string& input, const Job* reader) {
    const auto writer = writers.find(resolve(input));
    if (writer == writers.end() || (reader != nullptr && writer->second.replaces == reader)) return;
    throw UserError(std::string("writing the result for ").append(writer->second.what) + " would overwrite the input " +
                    input);
  };
  for (const Job& job : jobs) protect(job.input, &job);
  for (const std::string& manifest : arguments.manifests) protect(manifest, nullptr);
  for (const Job& job : jobs) protect_shader(job.output, true);
  for (const std::optional<std::string>& summary : {arguments.report, arguments.depfile}) {
    if (summary) protect_shader(*summary, false);
  }
}

void refuse_shared_identifiers(const std::vector<Job>& jobs) {
  std::unordered_map<std::string, const Job*> owners;
  for (const Job& job : jobs) {
    const auto [entry, is_new] = owners.try_emplace(identifier_for(job.name), &job);
    if (!is_new) throw UserError(entry->second->output + " and " + job.output + " would both define " + entry->first);
  }
}

std::vector<Job> plan_one(const Arguments& arguments, const std::string& output) {
  std::vector<Job> jobs{job_for(arguments.inputs[0])};
  Job& job = jobs[0];
  job.output = output;
  if (output != "-") job.name = output.substr(name_start(output));
  const bool is_plain = job.language == Language::Binary && !arguments.writes_headers && !arguments.report &&
                        !arguments.depfile && !arguments.record;
  is_plain ? protect_shader(output, true) : refuse_collisions(jobs, arguments);
  return jobs;
}

}  // namespace

Job job_for(const Input& input) {
  Job job;
  job.input = input.path;
  job.name = input.path == "-" ? "shader" : input.path.substr(name_start(input.path));
  job.stage = input.stage;
  const bool is_assembly = job.name.ends_with(".spvasm");
  const bool is_source = job.stage || is_source_name(job.name);
  if (!is_source || is_module_name(job.name) || (input.path != "-" && peek(input.path) == Content::Module)) return job;
  job.language = is_assembly ? Language::Assembly : Language::Glsl;
  if (is_assembly || job.name.ends_with(".glsl")) job.name.erase(job.name.rfind('.'));
  job.name += ".spv";
  return job;
}

std::vector<Job> plan_jobs(const Arguments& arguments) {
  if (arguments.output) return plan_one(arguments, *arguments.output);
  const std::string output_folder = arguments.output_folder.value_or("");
  std::vector<Job> jobs;
  jobs.reserve(arguments.inputs.size());
  for (const Input& input : arguments.inputs) {
    if (input.path == "-" && arguments.output_folder) throw UserError("standard input has no name to keep; use -o");
    std::error_code missing;  // reading it will say so, and the other files go ahead
    if (!input.path.ends_with(".spv") && fs::is_directory(input.path, missing)) {
      add_folder(jobs, input, arguments);
    } else {
      jobs.push_back(job_for(input));
    }
  }
  for (const std::string& manifest : arguments.manifests) expand_manifest(manifest, arguments.glsl, jobs);
  std::set<std::string> folders;
  for (Job& job : jobs) {
    if (output_folder.empty()) break;
    job.output =
        output_folder + (output_folder.ends_with('/') ? "" : "/") + job.name + (arguments.writes_headers ? ".h" : "");
    folders.insert(job.output.substr(0, name_start(job.output)));
  }
  refuse_collisions(jobs, arguments);
  if (arguments.writes_headers) refuse_shared_identifiers(jobs);
  for (const std::string& folder : folders) fs::create_directories(folder);
  return jobs;
}

}  // namespace hone::cli
