#include "driver/cli/manifest.h"

#include <algorithm>
#include <filesystem>

#include "driver/cli/files.h"
#include "driver/cli/located_json.h"
#include "driver/cli/user_error.h"

namespace hone::cli {
namespace {

namespace fs = std::filesystem;
using Node = LocatedJson::Node;

constexpr size_t kMostVariants = 1'000'000;

// A define or specialization constant. It is an axis if it was given a list of values.
struct Setting {
  std::string key;
  bool is_define, is_axis;
  std::vector<std::optional<std::string>> values;  // nothing: left undefined, or symbolic
  size_t chosen = 0;

  const std::optional<std::string>& value() const { return values[chosen]; }
};

// What the manifest as a whole sets, and then each shader.
struct Scope {
  std::vector<std::string> include_folders;
  std::vector<Setting> settings;
};

// Steps to the next combination, like an odometer. Returns the setting that was advanced; null after the last.
const Setting* advance(std::vector<Setting>& settings) {
  for (size_t i = settings.size(); i-- > 0;) {
    if (++settings[i].chosen < settings[i].values.size()) return &settings[i];
    settings[i].chosen = 0;
  }
  return nullptr;
}

std::string safe_in_name(const std::optional<std::string>& value) {
  std::string text = value.value_or("unset");
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0 && c != '-' && c != '.'; }, '_');
  return text;
}

class Expander {
 public:
  Expander(const std::string& path, const glsl::Settings& base, std::vector<Job>& jobs)
      : path_(path), json_(path), base_(base), jobs_(jobs) {}

  void run() {
    const Node root = json_.root();
    check_keys(root, {"shaders", "include", "defines", "specialize"});
    if (!root.value.contains("shaders") || !root["shaders"].value.is_array())
      json_.reject(root.value.contains("shaders") ? "shaders" : "", "a list named \"shaders\" is needed");
    const Scope shared = read_scope(root, {});
    for (size_t i = 0; i < root["shaders"].value.size(); ++i) expand(root["shaders"][i], shared);
  }

 private:
  void check_keys(const Node& node, std::initializer_list<std::string_view> known) const {
    if (!node.value.is_object()) json_.reject(node.place, "an object is needed here");
    for (const auto& item : node.value.items()) {
      if (std::ranges::count(known, item.key()) != 0 || item.key() == "$schema") continue;
      std::string listing;
      for (const std::string_view key : known) listing.append(listing.empty() ? "" : ", ").append(key);
      json_.reject(node[item.key()].place, "unknown key \"" + item.key() + "\"; the keys here are " + listing);
    }
  }

  std::string text_of(const Node& node) const {
    std::string text = node.value.is_string() ? node.value.get<std::string>() : "";
    if (text.empty() || text.find('\0') != std::string::npos) json_.reject(node.place, "a name is needed here");
    return text;
  }

  // Manifests are shared between systems, so either slash separates.
  std::string path_of(const Node& node) const {
    std::string text = text_of(node);
    std::ranges::replace(text, '\\', '/');
    return (fs::path(path_).parent_path() / text).generic_string();
  }

  std::optional<std::string> read_value(const Node& node, const Setting& setting) const {
    if (node.value.is_null()) return std::nullopt;
    if (node.value.is_structured()) json_.reject(node.place, "a number, string, boolean or null is needed here");
    std::string text = node.value.is_string() ? node.value.get<std::string>() : node.value.dump();
    if (!setting.is_define) return text;
    if (node.value.is_boolean()) text = node.value.get<bool>() ? "1" : "0";  // `#if true` is false
    try {
      check_define(setting.key, text);
    } catch (const UserError& error) {
      json_.reject(node.place, error.what());
    }
    return text;
  }

  void read_settings(const Node& node, bool are_defines, std::vector<Setting>& settings) const {
    if (!node.value.is_object()) json_.reject(node.place, "an object of names and values is needed here");
    for (const auto& item : node.value.items()) {
      const Node given = node[item.key()];
      Setting setting{item.key(), are_defines, given.value.is_array(), {}};
      if (!setting.is_axis) setting.values.push_back(read_value(given, setting));
      for (size_t i = 0; setting.is_axis && i < given.value.size(); ++i)
        setting.values.push_back(read_value(given[i], setting));
      if (setting.values.empty()) json_.reject(given.place, "an axis needs at least one value");
      std::erase_if(settings,
                    [&](const Setting& other) { return other.key == setting.key && other.is_define == are_defines; });
      settings.push_back(std::move(setting));
    }
  }

  Scope read_scope(const Node& node, Scope scope) const {
    if (node.value.contains("include")) {
      const Node list = node["include"];
      if (!list.value.is_array()) json_.reject(list.place, "a list of folders is needed here");
      for (size_t i = 0; i < list.value.size(); ++i) scope.include_folders.push_back(path_of(list[i]));
    }
    if (node.value.contains("defines")) read_settings(node["defines"], true, scope.settings);
    if (node.value.contains("specialize")) read_settings(node["specialize"], false, scope.settings);
    // So that those which share a compilation are together.
    std::ranges::stable_sort(scope.settings, std::greater(), &Setting::is_define);
    return scope;
  }

  // The axes go before the stage: lit.frag.spv becomes lit.SHADOWS_1.frag.spv.
  static std::string default_pattern(std::string name, const std::vector<Setting>& settings) {
    std::string axes;
    for (const Setting& setting : settings) {
      if (setting.is_axis) axes += "." + safe_in_name(setting.key) + "_{" + setting.key + "}";
    }
    if (name.ends_with(".spv")) name.erase(name.size() - 4);
    return name.insert(glsl::stage_of_file(name) ? name.rfind('.') : name.size(), axes);
  }

  std::string name_from(const std::string& pattern, const std::vector<Setting>& settings,
                        const std::string& place) const {
    std::string name;
    for (size_t at = 0; at < pattern.size(); ++at) {
      const size_t end = pattern[at] == '{' ? pattern.find('}', at) : std::string::npos;
      if (end == std::string::npos) {
        name += pattern[at] == '\\' ? '/' : pattern[at];
        continue;
      }
      const std::string key = pattern.substr(at + 1, end - at - 1);
      const auto setting = std::ranges::find(settings, key, &Setting::key);
      if (setting == settings.end())
        json_.reject(place, "{" + key + "} is no define or specialization constant of this shader");
      name += safe_in_name(setting->value());
      at = end;
    }
    if (fs::path(name).has_root_path() || ("/" + name + "/").find("/../") != std::string::npos)
      json_.reject(place, "the name '" + name + "' leads out of the output folder");
    return name.ends_with(".spv") ? name : name + ".spv";
  }

  std::shared_ptr<Variation> variation_for(const Scope& scope) const {
    auto variation = std::make_shared<Variation>(Variation{path_, base_});
    std::ranges::copy(scope.include_folders, std::back_inserter(variation->glsl.include_folders));
    for (const Setting& setting : scope.settings) {
      if (!setting.is_define) continue;
      variation->glsl.defines.erase(setting.key);
      if (setting.value()) variation->glsl.defines[setting.key] = setting.value().value_or("");
    }
    return variation;
  }

  void expand(const Node& shader, const Scope& shared) {
    check_keys(shader, {"source", "name", "stage", "include", "defines", "specialize"});
    if (!shader.value.contains("source")) json_.reject(shader.place, "a \"source\" is needed");
    Input input{path_of(shader["source"]), std::nullopt};
    if (shader.value.contains("stage") && !(input.stage = glsl::stage_named(text_of(shader["stage"]))))
      json_.reject(shader["stage"].place, "unknown stage; examples are vert, frag, comp and mesh");
    const Job model = job_for(input);
    Scope scope = read_scope(shader, shared);
    if (model.language != Language::Glsl) {
      if (shader.value.contains("defines")) json_.reject(shader["defines"].place, "only GLSL can be given defines");
      std::erase_if(scope.settings, [](const Setting& setting) { return setting.is_define; });
    }
    size_t count = 1;
    for (const Setting& setting : scope.settings) count = std::min(count * setting.values.size(), kMostVariants + 1);
    if (jobs_.size() + count > kMostVariants)
      json_.reject(shader.place, "this makes more variants than the limit of " + std::to_string(kMostVariants));

    const bool is_named = shader.value.contains("name");
    const std::string pattern = is_named ? text_of(shader["name"]) : default_pattern(model.name, scope.settings);
    const std::string place = is_named ? shader["name"].place : shader.place;
    for (const Setting& setting : scope.settings) {
      if (setting.values.size() > 1 && pattern.find("{" + setting.key + "}") == std::string::npos)
        json_.reject(place, "the name lacks {" + setting.key + "}, so variants would share it");
    }
    std::shared_ptr<Variation> variation = variation_for(scope);
    for (const Setting* advanced = nullptr;; variation = advanced->is_define ? variation_for(scope) : variation) {
      Job& job = jobs_.emplace_back(model);
      job.name = name_from(pattern, scope.settings, place);
      job.variation = variation;
      ++variation->users;
      for (const Setting& setting : scope.settings) {
        if (!setting.is_define && setting.value())
          job.specializations.push_back({setting.key, setting.value().value_or("")});
      }
      advanced = advance(scope.settings);
      if (advanced == nullptr) return;
    }
  }

  const std::string& path_;
  LocatedJson json_;
  const glsl::Settings& base_;
  std::vector<Job>& jobs_;
};

}  // namespace

void expand_manifest(const std::string& path, const glsl::Settings& base, std::vector<Job>& jobs) {
  Expander(path, base, jobs).run();
}

}  // namespace hone::cli
