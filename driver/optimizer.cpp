// Optimizing one module, or many variants of one.
#include <spirv-tools/libspirv.h>

#include <spirv-hone/hone.hpp>

#include "driver/compilation.h"
#include "driver/outcome.h"
#include "driver/spirv_validator.h"
#include "driver/steps.h"
#include "ir/errors.h"

namespace hone {
namespace {

bool is_debug_opcode(Op op) {
  return (op >= OpSourceContinued && op <= OpLine) || op == OpNoLine || op == OpModuleProcessed;
}

bool is_no_larger(Words a, Words b) {
  return std::ranges::all_of(std::array{true, false}, [&](bool with_debug) {
    const Size first = measure(a, with_debug);
    const Size second = measure(b, with_debug);
    return first.bytes <= second.bytes && first.instructions <= second.instructions;
  });
}

// Gives the module anew, with its specializations baked in.
using Start = std::function<Compilation(bool may_favor_size)>;

// Values can make a valid module invalid, as when an array grows into the member after it.
void check_constants(const Start& start, const std::vector<std::string>& steps, const Options& options) {
  Compilation baked = start(false);
  for (const std::string& step : steps) {
    if (sets_constants(step)) baked.run(step);
  }
  require_valid_constants(baked.finish().words, options);
}

Result transform(const Start& start, const Options& options, bool specializes) {
  const std::vector<std::string> steps = steps_for(options, specializes);
  const auto run = [&](Compilation& compilation) {
    for (const std::string& step : steps) compilation.run(step);
    return compilation.finish();
  };
  Compilation compilation = start(true);
  Result result = run(compilation);
  if (compilation.has_favored_size()) {
    // Each choice that favours size is a guess about what later passes will do, so the default is tried as well.
    Compilation usual = start(false);
    Result other = run(usual);
    if (!is_no_larger(result.words, other.words)) result = std::move(other);
  }
  try {
    compilation.validate_output(result);
  } catch (const InternalError&) {
    if (specializes || std::ranges::any_of(steps, sets_constants)) check_constants(start, steps, options);
    throw;
  }
  return result;
}

std::vector<SpecValue> look_up(const SpecConstantIndex& index,
                               std::initializer_list<std::span<const Specialization>> lists) {
  std::vector<SpecValue> values;
  for (const auto list : lists) {
    for (const Specialization& given : list) index.look_up(given.constant, given.value, true, values);
  }
  return values;
}

Result optimize_or_throw(Words input, const Options& options) {
  require_sound(options);
  std::vector<uint32_t> swapped;
  const Words words = in_host_order(input, swapped);
  Options again = options;  // for any start after the first
  again.validate_input = false;
  bool is_first = true;
  const Start start = [&](bool may_favor_size) {
    Compilation compilation(words, std::exchange(is_first, false) ? options : again);
    if (!may_favor_size) compilation.forgo_size();
    if (!options.specializations.empty())
      compilation.specialize(look_up(SpecConstantIndex(compilation.module()), {options.specializations}));
    return compilation;
  };
  return blaming_invalid_input(words, options,
                               [&] { return transform(start, options, !options.specializations.empty()); });
}

}  // namespace

Result optimize(std::span<const uint32_t> words, const Options& options) {
  return caught([&] { return optimize_or_throw(words, options); });
}

struct Specializer::Prepared {
  Options options;
  Result failure;
  std::vector<uint32_t> words;  // only if they were not validated
  std::optional<SpecConstantIndex> index;
  std::optional<Compilation> compilation;
  mutable ModulePool pool;

  void prepare(Words input) {
    require_sound(options);
    std::vector<uint32_t> swapped;
    input = in_host_order(input, swapped);
    if (!options.validate_input) words.assign(input.begin(), input.end());
    Compilation& shared = compilation.emplace(input, options);
    index.emplace(shared.module());
    // Whatever does not depend on the constants is done here, once. Legalizing would lift anew, and void the index.
    const std::vector<std::string> steps = steps_for(options, true);
    if (!steps.empty() && is_pipeline(steps[0]) && !allows_illegal_hlsl(options)) shared.run_pipeline(false);
  }
};

Specializer::Specializer(std::span<const uint32_t> words, const Options& options) {
  const auto prepared = std::make_shared<Prepared>();
  prepared->options = options;
  prepared->failure = caught([&] {
    prepared->prepare(words);
    return Result();
  });
  prepared_ = prepared;
}

Result Specializer::specialize(std::span<const Specialization> values) const {
  const Prepared& p = *prepared_;
  if (p.failure.status != Status::Ok) return p.failure;
  return caught([&] {
    const std::vector<SpecValue> found = look_up(p.index.value(), {p.options.specializations, values});
    const Start start = [&](bool may_favor_size) {
      Compilation variant(p.compilation.value(), p.pool);
      if (!may_favor_size) variant.forgo_size();
      variant.specialize(found);
      return variant;
    };
    return blaming_invalid_input(p.words, p.options, [&] { return transform(start, p.options, true); });
  });
}

std::string check_options(const Options& options) {
  if (!options.target_env.empty() && !is_target_env(options.target_env)) {
    return "unknown target environment '" + options.target_env + "'; examples are vulkan1.3, spv1.6 and opencl2.2";
  }
  for (size_t i = 0; options.passes && i < options.passes->size(); ++i) {
    if (std::string fault = check_request(StepRequest((*options.passes)[i])); !fault.empty()) return fault;
  }
  return {};
}

Size measure(std::span<const uint32_t> words, bool with_debug) {
  Size size{words.size_bytes(), 0};
  const bool is_swapped = !words.empty() && words[0] != MagicNumber;
  bool in_functions = false;
  for (size_t at = 5, length = 0; at < words.size(); at += length) {
    const uint32_t first = is_swapped ? swap_bytes(words[at]) : words[at];
    length = std::clamp<size_t>(first >> 16U, 1, words.size() - at);
    in_functions |= (first & 0xFFFFU) == OpFunction;
    if (!with_debug && is_debug_opcode(first & 0xFFFFU)) {
      size.bytes -= 4 * length;
    } else if (in_functions) {
      ++size.instructions;
    }
  }
  return size;
}

void Statistics::add(const Statistics& other) {
  before += other.before;
  after += other.after;
  passes.resize(std::max(passes.size(), other.passes.size()));
  for (size_t i = 0; i < other.passes.size(); ++i) {
    const PassStatistics& row = other.passes[i];
    passes[i] = {row.name, passes[i].runs + row.runs, passes[i].changes + row.changes, passes[i].time + row.time};
  }
}

std::vector<PassDescription> list_passes() {
  std::vector<PassDescription> descriptions;
  for (const Pass& pass : all_passes()) descriptions.push_back({pass.name, pass.summary});
  return descriptions;
}

std::string version() {
  return std::string("spirv-hone " HONE_VERSION ", with SPIRV-Tools ") + spvSoftwareVersionString();
}

}  // namespace hone
