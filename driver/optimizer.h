// The library's public interface. Calls share no state, so any number may run at once.
#pragma once
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hone {

/// spirv-val's rules for block layout, each named as its flag is.
struct LayoutRules {
  bool relax_block_layout = false;
  bool uniform_buffer_standard_layout = false;
  bool scalar_block_layout = false;
  bool workgroup_scalar_block_layout = false;
  bool skip_block_layout = false;
  bool relax_struct_store = false;
};

struct Options {
  /// Exactly these passes, in order. Unset: the default pipeline.
  std::optional<std::vector<std::string>> passes;
  /// The result is never larger than without it.
  bool favor_size = false;
  bool inline_everything = false;

  /// As in spirv-opt. Empty: the rules of SPIR-V alone, and any block layout.
  std::string target_env;
  LayoutRules layout;
  bool validate_input = true;
  bool validate_output = true;
  bool validate_after_each_pass = false;

  bool print_ir = false;
  bool collect_statistics = false;
};

struct Size {
  uint64_t bytes = 0;
  uint64_t instructions = 0;  // in functions
};

struct PassStatistics {
  std::string_view name;
  uint64_t runs = 0, changes = 0;
  std::chrono::nanoseconds time{};
};

struct Statistics {
  Size before, after;
  std::vector<PassStatistics> passes;  // a row for every pass that exists, in one fixed order

  void add(const Statistics& other);
};

enum class Status { Ok, BadInput, InternalError };

struct Result {
  Status status = Status::Ok;
  std::string message;          // the cause of a failure
  std::vector<uint32_t> words;  // in the host's byte order; empty after a failure
  std::string ir;               // with `print_ir`
  Statistics statistics;        // with `collect_statistics`
};

/// `words` may be in either byte order.
Result optimize(std::span<const uint32_t> words, const Options& options = {});
/// What is wrong with the options; empty if nothing is.
std::string check_options(const Options& options);

struct PassDescription {
  std::string_view name, summary;
};
std::vector<PassDescription> list_passes();
/// Ours, and that of the linked SPIRV-Tools.
std::string version();

}  // namespace hone
