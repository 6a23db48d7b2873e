#include "driver/optimizer.h"

#include <spirv-tools/libspirv.h>

#include "backend/lower.h"
#include "driver/spirv_validator.h"
#include "frontend/lift.h"
#include "ir/errors.h"
#include "ir/text.h"
#include "ir/validate.h"
#include "passes/pipeline.h"

namespace hone {
namespace {

uint32_t swap_bytes(uint32_t word) {
  return word << 24U | (word & 0xFF00U) << 8U | (word >> 8U & 0xFF00U) | word >> 24U;
}

bool is_debug_opcode(Op op) {
  return (op >= OpSourceContinued && op <= OpLine) || op == OpNoLine || op == OpModuleProcessed;
}

Size measure(Words words, bool with_debug = true) {
  Size size{words.size_bytes(), 0};
  bool in_functions = false;
  for (size_t at = 5; at < words.size(); at += std::max(words[at] >> 16U, 1U)) {
    in_functions |= (words[at] & 0xFFFFU) == OpFunction;
    if (!with_debug && is_debug_opcode(words[at] & 0xFFFFU)) {
      size.bytes -= 4 * (words[at] >> 16U);
    } else if (in_functions) {
      ++size.instructions;
    }
  }
  return size;
}

Result transform(Words words, const Options& options) {
  const std::unique_ptr<Module> m = lift(words);
  if (options.validate_after_each_pass) validate_ir(*m);
  PassTallies tallies{};
  const PassOptions pass_options{options.favor_size, options.inline_everything, options.passes.has_value()};
  PassRunner runner(*m, pass_options, options.collect_statistics ? &tallies : nullptr,
                    options.validate_after_each_pass);
  if (options.passes) {
    for (const std::string& name : *options.passes) runner.run_everywhere(find_pass(name).value());
  } else {
    optimize(runner);
  }

  Result result;
  if (options.print_ir) result.ir = print_ir(*m);
  result.words = lower(*m, {.use_copy_memory = options.favor_size});
  if (options.collect_statistics) {
    result.statistics = {measure(words), measure(result.words), {}};
    for (const Pass& pass : all_passes()) {
      const PassTally& tally = tallies[static_cast<size_t>(pass.id)];
      result.statistics.passes.push_back({pass.name, tally.runs, tally.changes, tally.time});
    }
  }
  return result;
}

// Each choice that favours size is a guess about what later passes will do, so the default is tried as well.
Result transform_for_size(Words words, Options options) {
  Result smallest = transform(words, options);
  options.favor_size = false;
  Result usual = transform(words, options);
  for (const bool with_debug : {true, false}) {
    const Size a = measure(smallest.words, with_debug);
    const Size b = measure(usual.words, with_debug);
    if (a.bytes > b.bytes || a.instructions > b.instructions) return usual;
  }
  return smallest;
}

Result optimize_or_throw(Words words, const Options& options) {
  if (const std::string fault = check_options(options); !fault.empty()) throw InputError(fault);
  std::vector<uint32_t> swapped;
  if (!words.empty() && words[0] == swap_bytes(MagicNumber)) {
    std::ranges::transform(words, std::back_inserter(swapped), swap_bytes);
    words = swapped;
  }
  if (words.empty() || words[0] != MagicNumber)
    throw InputError("not a SPIR-V binary: it does not begin with the magic number");
  if (const std::string fault = options.validate_input ? validate_spirv(words, options) : ""; !fault.empty()) {
    throw InputError("invalid SPIR-V: " + fault);
  }
  Result result =
      options.favor_size && !options.passes ? transform_for_size(words, options) : transform(words, options);
  if (const std::string fault = options.validate_output ? validate_spirv(result.words, options) : ""; !fault.empty()) {
    const std::string cause = options.validate_input ? "" : validate_spirv(words, options);
    if (!cause.empty()) throw InputError("invalid SPIR-V: " + cause);
    throw InternalError("the optimized module is invalid: " + fault);
  }
  return result;
}

}  // namespace

void Statistics::add(const Statistics& other) {
  before = {before.bytes + other.before.bytes, before.instructions + other.before.instructions};
  after = {after.bytes + other.after.bytes, after.instructions + other.after.instructions};
  passes.resize(std::max(passes.size(), other.passes.size()));
  for (size_t i = 0; i < other.passes.size(); ++i) {
    const PassStatistics& row = other.passes[i];
    passes[i] = {row.name, passes[i].runs + row.runs, passes[i].changes + row.changes, passes[i].time + row.time};
  }
}

Result optimize(std::span<const uint32_t> words, const Options& options) {
  Result failure;
  try {
    return optimize_or_throw(words, options);
  } catch (const InputError& error) {
    failure.status = Status::BadInput;
    failure.message = error.what();
  } catch (const std::exception& error) {
    failure.status = Status::InternalError;
    failure.message = error.what();
  }
  return failure;
}

std::string check_options(const Options& options) {
  if (!options.target_env.empty() && !is_target_env(options.target_env)) {
    return "unknown target environment '" + options.target_env + "'; examples are vulkan1.3, spv1.6 and opencl2.2";
  }
  for (const std::string& name : options.passes.value_or(std::vector<std::string>())) {
    if (!find_pass(name)) return "unknown pass '" + name + "'; --list-passes names them";
  }
  return {};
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
