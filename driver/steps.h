// What Options::passes may name besides passes: the pipelines, and the changes that are made only at the user's word.
#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hone {

class Compilation;

struct Step {
  std::string_view name;  // the flag of the same name runs it
  void (*run)(Compilation&, std::string_view argument);
  bool optimizes = false;
  /// What is wrong with the text after `=`, which is null if there is none. Without this, the step takes none.
  std::string (*check)(std::optional<std::string_view> argument) = nullptr;
};

const Step* find_step(std::string_view name);

/// An entry of Options::passes: `name` or `name=argument`.
struct StepRequest {
  explicit StepRequest(std::string_view text);
  std::string_view name;
  std::optional<std::string_view> argument;
};
/// Empty if it names a pass or step, with an argument that suits it.
std::string check_request(const StepRequest& request);

inline bool is_pipeline(std::string_view step) { return step == "O" || step == "Os"; }
/// Whether the step gives specialization constants values, or folds them.
inline bool sets_constants(std::string_view step) { return step.find("spec-const") != std::string_view::npos; }

/// The parts between any of the separators, less empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
/// Decimal, or hexadecimal after 0x.
std::optional<uint32_t> parse_count(std::string_view text);

}  // namespace hone
