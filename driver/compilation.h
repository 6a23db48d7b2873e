#pragma once
#include <functional>
#include <spirv-hone/hone.hpp>

#include "ir/module_pool.h"
#include "passes/pass_runner.h"
#include "passes/spec_constant_values.h"

namespace hone {

/// One module on its way through the steps that the options ask for. Failures throw InputError or InternalError.
class Compilation {
 public:
  /// Lifts and validates. `options` must outlive it and its copies.
  Compilation(std::span<const uint32_t> words, const Options& options);
  /// Several threads may copy one compilation at once.
  Compilation(const Compilation& other, ModulePool& pool);
  Compilation(Compilation&&) = default;

  Module& module() { return *m_; }
  const Options& options() const { return options_; }

  /// Makes every step that would favour size run as usual.
  void forgo_size() { state_.may_favor_size = false; }
  bool has_favored_size() const { return state_.has_favored_size; }
  void specialize(std::span<const SpecValue> values);
  /// One entry of Options::passes.
  void run(std::string_view step);
  /// Writes the module, which is of no further use. The result is not yet validated.
  Result finish();
  /// Throws unless the result of finish() is valid, or the options say not to look.
  void validate_output(const Result& result) const;

  // For the steps.

  PassOptions pass_options();
  PassRunner runner(const PassOptions& options);
  void run_pipeline(bool favor_size);
  /// With `must_succeed`, what cannot be resolved is an error, and the output must be valid for Vulkan.
  void legalize(bool must_succeed);
  /// If variables are to be listed, that needs names and lines, and this waits until they have been.
  void strip_debug();
  void set_canonical_ids(bool on) { state_.has_canonical_ids = on; }
  /// Writes the module, lets `change` at the words, and lifts those.
  void rewrite_binary(const std::function<void(std::vector<uint32_t>&)>& change, bool handles_are_values = false);
  void lift_again(bool handles_are_values = false) { rewrite_binary({}, handles_are_values); }
  /// The same after specialization constants have changed types, which may have made the module invalid.
  void lift_with_new_types();
  /// From now on, descriptors and vertex inputs stay although unused.
  void keep_what_the_application_supplies();

 private:
  void mark_what_is_kept();

  const Options& options_;
  std::shared_ptr<Module> m_;
  struct {
    Size before;
    PassTallies tallies{};
    bool may_favor_size = true, has_favored_size = false;
    bool strips_at_end = false, has_canonical_ids = false, is_legalized = false, is_linked = false;
  } state_;
};

/// What the options ask for, the default pipeline included. `specializes` adds it where they name no optimization.
std::vector<std::string> steps_for(const Options& options, bool specializes);
inline uint32_t swap_bytes(uint32_t word) {
  return word << 24U | (word & 0xFF00U) << 8U | (word >> 8U & 0xFF00U) | word >> 24U;
}
/// `words` in the host's byte order, in `storage` if they had to be swapped. Throws unless they begin as a module does.
std::span<const uint32_t> in_host_order(std::span<const uint32_t> words, std::vector<uint32_t>& storage);

}  // namespace hone
