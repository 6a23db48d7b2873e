#include "driver/cli/build_record.h"

#include "driver/cli/files.h"
#include "driver/cli/located_json.h"
#include "driver/cli/platform.h"
#include "driver/cli/user_error.h"

namespace hone::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMark = "spirv-hone build record";
constexpr const char* kAbsent = "absent";

// Empty if the file is gone, or if it changed after `latest`.
std::string stamp_of(const std::string& file, fs::file_time_type latest = fs::file_time_type::max()) {
  std::error_code missing;
  const fs::file_time_type time = fs::last_write_time(file, missing);
  if (missing || (time > latest && time <= fs::file_time_type::clock::now())) return {};
  return std::to_string(time.time_since_epoch().count()) + " " + std::to_string(fs::file_size(file, missing));
}

std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace

BuildRecord::BuildRecord(std::string path, const Arguments& arguments)
    : path_(std::move(path)), recipe_(version() + stamp_of(program_path()) + dump(arguments.recipe)) {
  if (!fs::exists(path_)) return;
  const std::string text = naming(path_, [&] { return read_text(path_); });
  if (!text.empty() && text.find(kMark) == std::string::npos)
    throw UserError(path_ + ": --incremental would overwrite this file, which is no record of an earlier build");
  try {
    const Json record = Json::parse(text);
    if (record.at("recipe") != recipe_) return;
    for (const Json& output : record.at("outputs")) {
      Entry entry{output.at("recipe"), output.at("stamps")};
      earlier_[entry.stamps.at(0).first] = entry;
    }
  } catch (const std::exception&) {
    earlier_.clear();  // damaged, so everything is built again
  }
}

std::string BuildRecord::recipe_of(const Job& job) {
  Json recipe = {job.input, job.name, job.stage ? static_cast<int>(*job.stage) : -1};
  if (job.variation) recipe.push_back({job.variation->glsl.include_folders, job.variation->glsl.defines});
  for (const Specialization& given : job.specializations) recipe.push_back({given.constant, given.value});
  return dump(recipe);
}

std::optional<std::vector<std::string>> BuildRecord::sources_if_current(const Job& job) {
  const auto found = earlier_.find(job.output);
  if (found == earlier_.end() || job.input == "-" || found->second.recipe != recipe_of(job)) return std::nullopt;
  std::vector<std::string> sources;
  for (const auto& [file, stamp] : found->second.stamps) {
    const auto [known, is_new] = stamps_.try_emplace(file);
    if (is_new) known->second = stamp_of(file);
    if (known->second.empty() ? stamp != kAbsent : stamp != known->second) return std::nullopt;
    if (file != job.output && stamp != kAbsent) sources.push_back(file);
  }
  current_.push_back(found->second);
  return sources;
}

void BuildRecord::note_built(const Job& job, const std::vector<std::string>& sources,
                             const std::vector<std::string>& absent) {
  Entry entry{recipe_of(job), {{job.output, stamp_of(job.output)}}};
  // A source that was saved during the build may have been read before that.
  for (const std::string& file : sources) entry.stamps.emplace_back(file, stamp_of(file, start_));
  for (const std::string& file : absent) entry.stamps.emplace_back(file, kAbsent);
  const std::scoped_lock lock(mutex_);
  current_.push_back(std::move(entry));
}

void BuildRecord::save() const {
  Json outputs = Json::array();
  for (const Entry& entry : current_) {
    Json stamps = Json::array();
    for (const auto& [file, stamp] : entry.stamps) stamps.push_back(Json::array({file, stamp}));
    outputs.push_back({{"recipe", entry.recipe}, {"stamps", std::move(stamps)}});
  }
  naming(path_, [&] {
    write_file(path_, dump({{"format", kMark}, {"recipe", recipe_}, {"outputs", std::move(outputs)}}));
  });
}

}  // namespace hone::cli
