#include "driver/compilation.h"

#include "backend/lower.h"
#include "driver/canonical_ids.h"
#include "driver/spirv_validator.h"
#include "driver/steps.h"
#include "frontend/lift.h"
#include "ir/errors.h"
#include "ir/text.h"
#include "ir/validate.h"
#include "passes/entry_interfaces.h"
#include "passes/legalize_hlsl.h"
#include "passes/memory_report.h"
#include "passes/pipeline.h"
#include "passes/specialize.h"
#include "passes/strip_information.h"

namespace hone {
namespace {

constexpr size_t kMostWords = size_t{1} << 28U;

// glslang's HLSL front end breaks rules that the validator has no relaxation for: the counter that goes with a buffer
// parameter has no layout, InterpolateAt* is given a copy of the input, and gather offsets are not yet folded.
bool is_mended_by_legalizing(const std::string& fault) {
  constexpr std::array kSigns = {"must be explicitly laid out", "expected Interpolant storage class to be Input",
                                 "to be a const object"};
  return std::ranges::any_of(kSigns, [&](const char* sign) { return fault.find(sign) != std::string::npos; });
}

// Lifting comes first because it finds at once what is past a limit, where the validator might take minutes or
// overflow the stack. Other damage is left to the validator to word.
std::unique_ptr<Module> lift_valid(Words words, const Options& options) {
  std::unique_ptr<Module> m;
  try {
    m = lift(words, {.max_id_bound = options.max_id_bound});
  } catch (const LimitError&) {
    throw;
  } catch (const InputError& error) {
    if (options.validate_input) require_valid(words, options);
    throw InputError(std::string("invalid SPIR-V: ") + error.what());
  }
  const std::string fault = options.validate_input ? validate_spirv(words, options) : "";
  if (!fault.empty() && !(legalizes(options) && is_mended_by_legalizing(fault)))
    throw InputError("invalid SPIR-V: " + fault);
  const bool checks_structure = options.validate_input ? !fault.empty() : options.validate_output;
  if (!checks_structure && !options.validate_after_each_pass) return m;
  try {
    validate_ir(*m);
  } catch (const InternalError&) {
    require_valid(words, options);
    if (options.validate_after_each_pass) throw;
  }
  return m;
}

const char* vulkan_for(uint32_t version) {
  const uint32_t minor = version >> 8U & 0xFFU;
  return minor == 0 ? "vulkan1.0" : minor <= 3 ? "vulkan1.1" : minor <= 5 ? "vulkan1.2" : "vulkan1.3";
}

bool optimizes(const std::string& text) {
  const Step* step = find_step(StepRequest(text).name);
  return step == nullptr || step->optimizes;
}

}  // namespace

std::vector<std::string> steps_for(const Options& options, bool specializes) {
  const char* pipeline = options.favor_size ? "Os" : "O";
  if (!options.passes) return {pipeline};
  std::vector<std::string> steps = *options.passes;
  // A pipeline inlines as much itself, and sooner, since it optimizes a function before copying it.
  for (size_t i = steps.size(); options.inline_everything && i-- > 0;) {
    const bool is_beside_pipeline =
        (i > 0 && is_pipeline(steps[i - 1])) || (i + 1 < steps.size() && is_pipeline(steps[i + 1]));
    if (steps[i] == "inline-calls" && is_beside_pipeline) steps.erase(steps.begin() + static_cast<ptrdiff_t>(i));
  }
  if (specializes && !steps.empty() && std::ranges::none_of(steps, optimizes)) {
    const auto legalization = std::ranges::find(steps, "legalize-hlsl");
    steps.emplace(legalization == steps.end() ? steps.begin() : legalization + 1, pipeline);
  }
  return steps;
}

Words in_host_order(Words words, std::vector<uint32_t>& storage) {
  if (words.size() > kMostWords) throw LimitError("the module is larger than the limit of 1 GiB");
  if (!words.empty() && words[0] == MagicNumber) return words;
  if (words.empty() || words[0] != swap_bytes(MagicNumber))
    throw InputError("not a SPIR-V binary: it does not begin with the magic number");
  storage.resize(words.size());
  std::ranges::transform(words, storage.begin(), swap_bytes);
  return storage;
}

Compilation::Compilation(Words words, const Options& options) : options_(options), m_(lift_valid(words, options)) {
  if (options.collect_statistics) state_.before = measure(words);
  mark_what_is_kept();
}

Compilation::Compilation(const Compilation& other, ModulePool& pool)
    : options_(other.options_), m_(pool.copy(*other.m_)), state_(other.state_) {}

void Compilation::mark_what_is_kept() {
  if (options_.preserve_bindings) keep_bindings(*m_);
  if (options_.preserve_interface) keep_interface(*m_);
  if (options_.preserve_spec_constants) keep_spec_constants(*m_);
  if (state_.is_linked) keep_pipeline_inputs(*m_);
}

void Compilation::keep_what_the_application_supplies() {
  state_.is_linked = true;
  mark_what_is_kept();
}

void Compilation::rewrite_binary(const std::function<void(std::vector<uint32_t>&)>& change, bool handles_are_values) {
  std::vector<uint32_t> words = lower(*m_);
  if (change) change(words);
  m_ = lift(words, {.max_id_bound = kNone, .handles_are_values = handles_are_values});
  mark_what_is_kept();
}

void Compilation::specialize(std::span<const SpecValue> values) {
  if (hone::specialize(*m_, values)) lift_with_new_types();
}

// An array that is built from a fixed number of parts is sound at one length only, and no pass could take another.
void Compilation::lift_with_new_types() {
  std::vector<uint32_t> baked;
  try {
    rewrite_binary([&](const std::vector<uint32_t>& words) { baked = words; });
    validate_ir(*m_);
  } catch (const std::runtime_error&) {
    require_valid_constants(baked, options_);
    throw;
  }
}

PassOptions Compilation::pass_options() {
  const bool favor_size = options_.favor_size && state_.may_favor_size;
  state_.has_favored_size |= favor_size;
  return {.favor_size = favor_size, .inline_everything = options_.inline_everything};
}

PassRunner Compilation::runner(const PassOptions& options) {
  return {*m_, options, options_.collect_statistics ? &state_.tallies : nullptr, options_.validate_after_each_pass};
}

void Compilation::run_pipeline(bool favor_size) {
  favor_size &= state_.may_favor_size;
  state_.has_favored_size |= favor_size;
  PassRunner pipeline = runner({favor_size, options_.inline_everything, false});
  optimize(pipeline);
}

void Compilation::legalize(bool must_succeed) {
  lift_again(true);
  PassRunner unchecked(*m_, {.inline_everything = true}, options_.collect_statistics ? &state_.tallies : nullptr,
                       false);
  legalize_hlsl(unchecked);
  if (must_succeed) check_resources_are_resolved(*m_);
  state_.is_legalized |= must_succeed;
  lift_again();
}

void Compilation::strip_debug() {
  state_.strips_at_end = options_.list_variables_in_memory;
  if (!state_.strips_at_end) hone::strip_debug(*m_);
}

void Compilation::run(std::string_view step) {
  const StepRequest request(step);
  const Step* found = find_step(request.name);
  const bool may_be_illegal = allows_illegal_hlsl(options_) && !state_.is_legalized;
  if (may_be_illegal && (found == nullptr || found->optimizes) && has_mismatched_calls(*m_)) legalize(false);
  if (found != nullptr) return found->run(*this, request.argument.value_or(""));
  if (const std::optional<PassId> pass = find_pass(request.name)) runner(pass_options()).run_everywhere(*pass);
}

Result Compilation::finish() {
  Result result;
  if (options_.print_ir) result.ir = print_ir(*m_);
  if (options_.list_variables_in_memory) {
    for (VariableInMemory& v : find_variables_in_memory(*m_))
      result.variables_in_memory.push_back({std::move(v.name), std::move(v.reason), std::move(v.file), v.line});
  }
  if (state_.strips_at_end) hone::strip_debug(*m_);
  result.words = lower(*m_, {.use_copy_memory = state_.has_favored_size});
  m_.reset();  // the validator needs the memory next
  if (result.words[3] > options_.max_id_bound) {
    throw LimitError("the result needs " + std::to_string(result.words[3]) + " ids, which is past the limit of " +
                     std::to_string(options_.max_id_bound) + "; see --max-id-bound");
  }
  if (state_.has_canonical_ids) canonicalize_ids(result.words, options_.max_id_bound);
  if (!options_.collect_statistics) return result;
  result.statistics = {state_.before, measure(result.words), {}};
  for (const Pass& pass : all_passes()) {
    const PassTally& tally = state_.tallies[static_cast<size_t>(pass.id)];
    result.statistics.passes.push_back({pass.name, tally.runs, tally.changes, tally.time});
  }
  return result;
}

void Compilation::validate_output(const Result& result) const {
  if (!options_.validate_output) return;
  if (!state_.is_legalized) {
    const std::string fault = validate_spirv(result.words, options_);
    if (!fault.empty()) throw InternalError("the optimized module is invalid: " + fault);
    return;
  }
  Options strict;
  strict.target_env = options_.target_env.empty() ? vulkan_for(result.words[1]) : options_.target_env;
  strict.layout = options_.layout;
  strict.layout.before_hlsl_legalization = false;
  strict.layout.skip_block_layout = skips_block_layout(options_);
  strict.max_id_bound = options_.max_id_bound;
  const std::string fault = validate_spirv(result.words, strict);
  if (!fault.empty()) throw InputError("cannot be legalized for " + strict.target_env + ": " + fault);
}

}  // namespace hone
