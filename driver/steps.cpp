#include "driver/steps.h"

#include <charconv>

#include "driver/compilation.h"
#include "driver/trim_capabilities.h"
#include "ir/call_graph.h"
#include "ir/effects.h"
#include "passes/entry_interfaces.h"
#include "passes/merge_returns.h"
#include "passes/remove_dead_globals.h"
#include "passes/specialize.h"
#include "passes/strip_information.h"
#include "passes/wrap_kills.h"

namespace hone {
namespace {

using Text = std::string_view;
using Argument = std::optional<Text>;

constexpr Text kBlanks = " \t\r\n";
constexpr uint32_t kWidestSplit = 100;  // spirv-opt's documented default

template <auto kChange>
void on_module(Compilation& c, Text /*argument*/) {
  static_cast<void>(kChange(c.module()));
}

template <bool (*kBake)(Module&)>
void bake(Compilation& c, Text /*argument*/) {
  if (kBake(c.module())) c.lift_with_new_types();
}

std::string check_default_values(Argument pairs) {
  if (split(pairs.value_or(""), kBlanks).empty()) return "needs a value";
  for (const Text pair : split(pairs.value_or(""), kBlanks)) {
    const size_t colon = pair.find(':');
    if (colon == Text::npos || colon + 1 == pair.size() || !parse_count(pair.substr(0, colon)))
      return "takes pairs of ID:VALUE, not '" + std::string(pair) + "'";
  }
  return {};
}

// One list serves many modules, so as in spirv-opt, an id that this one lacks is no error.
void set_defaults(Compilation& c, Text pairs) {
  const SpecConstantIndex index(c.module());
  std::vector<SpecValue> values;
  for (const Text pair : split(pairs, kBlanks))
    index.look_up(pair.substr(0, pair.find(':')), pair.substr(pair.find(':') + 1), false, values);
  set_default_values(c.module(), values);
}

void replace_aggregates(Compilation& c, Text limit) {
  PassOptions options = c.pass_options();
  options.widest_split = parse_count(limit).value_or(kWidestSplit);
  PassRunner runner = c.runner(options);
  for (const PassId pass : {PassId::SplitStructVars, PassId::SplitArrayVars}) runner.run_everywhere(pass);
}

void merge_all_returns(Module& m) {
  for (const Func fn : callees_first(m)) {
    if (can_merge_returns(m, fn)) merge_returns(m, fn);
  }
}

constexpr Step kSteps[] = {
    {"O", [](Compilation& c, Text) { c.run_pipeline(c.options().favor_size); }, true},
    {"Os", [](Compilation& c, Text) { c.run_pipeline(true); }, true},
    {"canonicalize-ids", [](Compilation& c, Text) { c.set_canonical_ids(true); }},
    {"compact-ids", [](Compilation& c, Text) { c.set_canonical_ids(false); }},
    {"eliminate-dead-const", on_module<remove_unused_spec_constants>, true},
    {"eliminate-dead-functions", on_module<remove_dead_functions>, true},
    {"eliminate-dead-variables", on_module<remove_unreferenced_variables>, true},
    {"fold-spec-const-op-composite", bake<fold_spec_constants>},
    {"freeze-spec-const", bake<freeze_spec_constants>},
    {"legalize-hlsl", [](Compilation& c, Text) { c.legalize(true); }},
    {"merge-return", on_module<merge_all_returns>, true},
    {"remove-unused-interface-variables", on_module<remove_unused_interface_variables>},
    {"scalar-replacement", replace_aggregates, true,
     [](Argument limit) -> std::string { return !limit || parse_count(*limit) ? "" : "takes a number"; }},
    {"set-spec-const-default-value", set_defaults, false, check_default_values},
    {"strip-debug", [](Compilation& c, Text) { c.strip_debug(); }},
    {"strip-nonsemantic",
     [](Compilation& c, Text) {
       strip_nonsemantic(c.module());
       c.lift_again();  // what the decorations named is pinned no more
     }},
    {"trim-capabilities",
     [](Compilation& c, Text) {
       c.rewrite_binary([&](std::vector<uint32_t>& words) { trim_capabilities(words, c.options()); });
     }},
    {"wrap-opkill", on_module<wrap_kills>, true},
};

}  // namespace

const Step* find_step(Text name) {
  const Step* found = std::ranges::find(kSteps, name, &Step::name);
  return found != std::end(kSteps) ? found : nullptr;
}

StepRequest::StepRequest(Text text) : name(text.substr(0, text.find('='))) {
  if (name.size() != text.size()) argument = text.substr(name.size() + 1);
}

std::string check_request(const StepRequest& request) {
  const Step* step = find_step(request.name);
  if (step == nullptr && !find_pass(request.name))
    return "unknown pass '" + std::string(request.name) + "'; --list-passes names them";
  std::string fault = request.argument ? "takes no value" : "";
  if (step != nullptr && step->check != nullptr) fault = step->check(request.argument);
  return fault.empty() ? fault : "option '--" + std::string(request.name) + "' " + fault;
}

std::vector<Text> split(Text text, Text separators) {
  std::vector<Text> parts;
  for (size_t at = 0; (at = text.find_first_not_of(separators, at)) != Text::npos; at += parts.back().size())
    parts.push_back(text.substr(at, text.find_first_of(separators, at) - at));
  return parts;
}

std::optional<uint32_t> parse_count(Text text) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  uint32_t count = 0;
  const char* end = text.data() + text.size();
  const auto read = std::from_chars(text.data() + (is_hex ? 2 : 0), end, count, is_hex ? 16 : 10);
  return read.ec == std::errc() && read.ptr == end ? std::optional(count) : std::nullopt;
}

}  // namespace hone
