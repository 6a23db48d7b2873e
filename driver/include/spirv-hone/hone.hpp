// The C++ interface. Calls share no state and print nothing, and report every failure in their result.
#pragma once
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

namespace hone {

/// spirv-val's relaxations, each named as its flag is.
struct LayoutRules {
  bool relax_block_layout = false;
  bool uniform_buffer_standard_layout = false;
  bool scalar_block_layout = false;
  bool workgroup_scalar_block_layout = false;
  bool skip_block_layout = false;
  bool relax_struct_store = false;
  bool relax_logical_pointer = false;
  bool before_hlsl_legalization = false;
};

struct Specialization {
  std::string constant;  // its id or its name
  std::string value;     // as in C: true, -3, 0x10, 1.5
};

/// add_flag() sets these from spirv-opt's flags.
struct Options {
  /// Exactly these passes and steps, in order. Unset: the default pipeline.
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
  bool list_variables_in_memory = false;

  bool preserve_bindings = false;
  bool preserve_interface = false;
  bool preserve_spec_constants = false;
  uint32_t max_id_bound = 0x3FFFFF;
  /// Baked in before any pass runs. Other constants stay symbolic.
  std::vector<Specialization> specializations = {};
};

struct Size {
  uint64_t bytes = 0;
  uint64_t instructions = 0;  // in functions

  Size& operator+=(Size other) { return *this = {bytes + other.bytes, instructions + other.instructions}; }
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

/// A Function or Private variable that could not become values. On a GPU it is likely to need scratch memory.
struct MemoryVariable {
  std::string name;    // empty if it has none
  std::string reason;  // "is indexed dynamically"
  std::string file;    // empty, and the line 0, without debug information
  uint32_t line = 0;
};

enum class Status { Ok, BadInput, InternalError };

struct Result {
  Status status = Status::Ok;
  std::string message;                              // the cause of a failure, in one line
  std::vector<uint32_t> words;                      // in the host's byte order; empty after a failure
  std::string ir;                                   // with `print_ir`
  Statistics statistics;                            // with `collect_statistics`
  std::vector<MemoryVariable> variables_in_memory;  // with `list_variables_in_memory`
};

/// `words` may be in either byte order.
Result optimize(std::span<const uint32_t> words, const Options& options = {});

/// Validates, lifts and optimizes a module once, to make many variants of it.
class Specializer {
 public:
  explicit Specializer(std::span<const uint32_t> words, const Options& options = {});
  /// The module with the options' specializations and then these. Any number of threads may call it at once.
  /// If the module or the options were at fault, every result says so.
  Result specialize(std::span<const Specialization> values) const;

 private:
  struct Prepared;
  std::shared_ptr<const Prepared> prepared_;
};

/// Optimizes the stages of one graphics pipeline together. They may come in any order, which the results keep.
/// If one fails, none has words, and the message is in the result of the stage at fault.
std::vector<Result> link(std::span<const std::span<const uint32_t>> stages, const Options& options = {});

/// Applies one flag of the command line, such as "-O", "--strip-debug" or "--target-env=vulkan1.3".
/// Returns why it was refused; empty if it was not.
[[nodiscard]] std::string add_flag(Options& options, std::string_view flag);
/// What is wrong with the options; empty if nothing is.
std::string check_options(const Options& options);

/// Without `with_debug`, names, source text and lines count for nothing.
Size measure(std::span<const uint32_t> words, bool with_debug = true);

struct PassDescription {
  std::string_view name, summary;
};
std::vector<PassDescription> list_passes();
std::string version();

}  // namespace hone

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
