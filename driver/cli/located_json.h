#pragma once
#include <nlohmann/json.hpp>
#include <unordered_map>

namespace hone::cli {

using Json = nlohmann::ordered_json;

/// A JSON file that remembers where each value stands, for error messages. Comments are allowed.
class LocatedJson {
 public:
  /// Throws UserError for bad syntax, or a key that is repeated.
  explicit LocatedJson(std::string path);

  /// A value, and its place as in `shaders[2].defines`.
  struct Node {
    const Json& value;
    std::string place;

    Node operator[](const std::string& key) const { return {value.at(key), place.empty() ? key : place + "." + key}; }
    Node operator[](size_t i) const { return {value.at(i), place + "[" + std::to_string(i) + "]"}; }
  };
  Node root() const { return {root_, ""}; }
  /// Throws SourceError.
  [[noreturn]] void reject(const std::string& place, const std::string& fault) const;

 private:
  std::string path_;
  Json root_;
  std::unordered_map<std::string, size_t> lines_;  // by place
};

}  // namespace hone::cli
