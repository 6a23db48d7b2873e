// spirv-opt's flags and our own, as changes to Options. docs/spirv-opt.md has the same tables for users.
#include <algorithm>
#include <spirv-hone/hone.hpp>

#include "driver/steps.h"

namespace hone {
namespace {

struct Mapping {
  std::string_view flag, steps;
};

constexpr std::string_view kPromote = "lower-vars-to-ssa";
constexpr std::string_view kSimplify = "simplify";
constexpr std::string_view kSimplifyCfg = "simplify-cfg";
constexpr std::string_view kDoneInWriting;  // every module comes out that way

// A step whose name is the flag's needs no row.
constexpr Mapping kMappings[] = {
    {"ccp", "propagate-constants,simplify"},
    {"cfg-cleanup", kSimplifyCfg},
    {"combine-access-chains", "opt-deref,lower-integer-steps"},
    {"convert-local-access-chains", kPromote},
    {"copy-propagate-arrays", "split-var-copies,forward-loads,lower-var-copies"},
    {"eliminate-dead-branches", kSimplifyCfg},
    {"eliminate-dead-code-aggressive", "remove-dead-code,remove-dead-globals"},
    {"eliminate-dead-inserts", "remove-dead-components"},
    {"eliminate-insert-extract", kSimplify},
    {"eliminate-local-multi-store", kPromote},
    {"eliminate-local-single-block", "forward-loads,remove-dead-writes"},
    {"eliminate-local-single-store", kPromote},
    {"if-conversion", "if-to-select"},
    {"inline-entry-points-exhaustive", "inline-calls"},
    {"local-redundancy-elimination", kSimplify},
    {"loop-unroll", "unroll-loops"},
    {"merge-blocks", kSimplifyCfg},
    {"private-to-local", "private-to-local"},
    {"reduce-load-size", "join-accesses"},
    {"redundancy-elimination", kSimplify},
    {"remove-duplicates", kDoneInWriting},
    {"simplify-instructions", kSimplify},
    {"ssa-rewrite", kPromote},
    {"strength-reduction", kSimplify},
    {"strip-reflect", "strip-nonsemantic"},
    {"unify-const", kDoneInWriting},
    {"vector-dce", "remove-dead-components"},
};

struct Refusal {
  std::string_view flags, reason;
};

constexpr Refusal kRefusals[] = {
    {"convert-to-sampled-image descriptor-array-scalar-replacement descriptor-composite-scalar-replacement "
     "descriptor-scalar-replacement eliminate-dead-input-components eliminate-dead-members legalize-multidim-array "
     "resolve-binding-conflicts split-combined-image-sampler struct-packing switch-descriptorset",
     "it changes the shader's interface"},
    {"convert-relaxed-to-half graphics-robust-access modify-maximal-reconvergence relax-float-ops "
     "replace-invalid-opcode spread-volatile-semantics",
     "it changes what the shader computes"},
    {"amd-ext-to-khr convert-to-untyped fix-func-call-param fix-opextinst-opcodes flatten-decorations "
     "inline-entry-points-opaque remove-dont-inline replace-desc-array-access-using-var-index upgrade-memory-model "
     "workaround-1209",
     "it converts a module for a particular consumer"},
    {"code-sink loop-fission loop-fusion loop-invariant-code-motion loop-peeling loop-peeling-threshold "
     "loop-unroll-partial loop-unswitch",
     "spirv-hone leaves that transformation to the driver"},
    {"fix-storage-class interpolate-fixup", "it is done only as a part of --legalize-hlsl"},
    {"print-all", "use --print-ir, which prints the optimized IR"},
};

struct Switch {
  std::string_view flag;
  bool Options::*option = nullptr;
  bool LayoutRules::*rule = nullptr;
  bool value = true;
};

constexpr Switch kSwitches[] = {
    {"before-hlsl-legalization", nullptr, &LayoutRules::before_hlsl_legalization},
    {"preserve-bindings", &Options::preserve_bindings},
    {"preserve-interface", &Options::preserve_interface},
    {"preserve-spec-constants", &Options::preserve_spec_constants},
    {"print-ir", &Options::print_ir},
    {"relax-block-layout", nullptr, &LayoutRules::relax_block_layout},
    {"relax-logical-pointer", nullptr, &LayoutRules::relax_logical_pointer},
    {"relax-struct-store", nullptr, &LayoutRules::relax_struct_store},
    {"scalar-block-layout", nullptr, &LayoutRules::scalar_block_layout},
    {"skip-block-layout", nullptr, &LayoutRules::skip_block_layout},
    {"skip-output-validation", &Options::validate_output, nullptr, false},
    {"skip-validation", &Options::validate_input, nullptr, false},
    {"stats", &Options::collect_statistics},
    {"time-report", &Options::collect_statistics},
    {"uniform-buffer-standard-layout", nullptr, &LayoutRules::uniform_buffer_standard_layout},
    {"validate-after-all", &Options::validate_after_each_pass},
    {"workgroup-scalar-block-layout", nullptr, &LayoutRules::workgroup_scalar_block_layout},
};

void add_steps(Options& options, const std::vector<std::string_view>& steps) {
  std::vector<std::string>& list = options.passes ? *options.passes : options.passes.emplace();
  list.insert(list.end(), steps.begin(), steps.end());
}

// Null if `name` is not such a flag; otherwise what is wrong with the value, if anything.
std::optional<std::string> set_value(Options& options, std::string_view name, std::string_view value) {
  if (name == "passes") {
    add_steps(options, split(value, ","));
  } else if (name == "target-env") {
    if (value.empty()) return "--target-env needs a value";
    options.target_env = value;
  } else if (name == "max-id-bound") {
    const std::optional<uint32_t> bound = parse_count(value);
    if (bound < Options().max_id_bound) return "--max-id-bound takes a number from 4194303 (0x3FFFFF) to 4294967295";
    options.max_id_bound = bound.value_or(0);
  } else if (name == "specialize") {
    const size_t equals = value.find('=');
    if (equals == 0 || equals == std::string_view::npos)
      return "--specialize takes ID=VALUE or NAME=VALUE, not '" + std::string(value) + "'";
    options.specializations.push_back({std::string(value.substr(0, equals)), std::string(value.substr(equals + 1))});
  } else {
    return std::nullopt;
  }
  return "";
}

std::string apply(Options& options, std::string_view flag) {
  const std::string_view body = flag.substr(flag.starts_with("--") ? 2 : flag.size());
  const std::string_view name = body.substr(0, body.find('='));
  const bool has_value = name.size() != body.size();
  const auto refuse = [&](std::string_view why) { return "option '--" + std::string(name) + "' " + std::string(why); };
  if (flag == "-O" || flag == "-Os" || (!is_pipeline(name) && find_step(name) != nullptr)) {
    add_steps(options, {body.empty() ? flag.substr(1) : body});
    return {};
  }
  if (auto fault = set_value(options, name, body.substr(std::min(name.size() + 1, body.size()))))
    return has_value ? *fault : refuse("needs a value");
  if (const Switch* found = std::ranges::find(kSwitches, name, &Switch::flag); found != std::end(kSwitches)) {
    if (has_value) return refuse("takes no value");
    (found->option != nullptr ? options.*found->option : options.layout.*found->rule) = found->value;
    return {};
  }
  if (const Mapping* found = std::ranges::find(kMappings, name, &Mapping::flag); found != std::end(kMappings)) {
    if (has_value) return refuse("takes no value in spirv-hone");
    options.inline_everything |= name == "inline-entry-points-exhaustive";
    add_steps(options, split(found->steps, ","));
    return {};
  }
  for (const Refusal& refusal : kRefusals) {
    if (std::ranges::count(split(refusal.flags, " "), name) != 0)
      return refuse("of spirv-opt is not supported: " + std::string(refusal.reason));
  }
  return "unknown option '" + std::string(flag) +
         (flag.starts_with("-O") ? "'; there are -O and -Os" : "'; see --help");
}

}  // namespace

std::string add_flag(Options& options, std::string_view flag) {
  if (flag.starts_with("--specialize=")) return apply(options, flag);  // thousands of these need no copy each
  Options changed = options;
  std::string fault = apply(changed, flag);
  if (fault.empty()) fault = check_options(changed);
  if (fault.empty()) options = std::move(changed);
  return fault;
}

}  // namespace hone
