// The grammar is spirv-opt's joined with glslc's (-Oconfig=F, -MF F, -DX, flags whose order counts), which no argument
// library has.
#include "driver/cli/arguments.h"

#include <algorithm>
#include <charconv>

#include "driver/cli/platform.h"
#include "driver/cli/response_files.h"
#include "driver/cli/user_error.h"

namespace hone::cli {
namespace {

using Action = Arguments::Action;
using Text = const std::string&;

constexpr int kDeepestFiles = 16;

struct State : Arguments {
  std::optional<glsl::Stage> stage;
};

void set_name(std::optional<std::string>& field, Text flag, Text value) {
  if (value.empty()) throw UserError("the name after " + flag + " is empty");
  field = value;
}

void set_jobs(State& a, Text text) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), a.jobs);
  if (error != std::errc() || end != text.data() + text.size() || a.jobs == 0)
    throw UserError("-j takes a positive number, not '" + text + "'");
}

void define(State& a, Text text) {
  const size_t equals = std::min(text.find('='), text.size());
  const std::string value = text.substr(std::min(equals + 1, text.size()));
  check_define(text.substr(0, equals), value);
  a.glsl.defines[text.substr(0, equals)] = value;
}

void set_stage(State& a, Text name) {
  a.stage = glsl::stage_named(name);
  if (!a.stage) throw UserError("unknown stage '" + name + "'; examples are vert, frag, comp and mesh");
}

void set_format(State& a, Text name) {
  if (name != "c" && name != "spv") throw UserError("unknown format '" + name + "'; there are spv and c");
  a.writes_headers = name == "c";
}

void add_library_flag(State& a, Text flag) {
  if (const std::string fault = add_flag(a.options, flag); !fault.empty()) throw UserError(fault);
}

// glslc has two names that spirv-opt lacks.
void set_target(State& a, Text name) {
  add_library_flag(a, "--target-env=" + (name == "vulkan" ? "vulkan1.0" : name == "opengl" ? "opengl4.5" : name));
  a.glsl.target_env = a.options.target_env;
}

enum class Takes : uint8_t {
  Nothing,
  Value,     // after `=`, or as the next argument
  Attached,  // right after the flag, or as the next argument
};

struct Flag {
  std::string_view name;
  Takes takes;
  bool shapes_output;
  void (*apply)(State&, Text value);  // null: it is the library's
};

// clang-format off
constexpr Flag kFlags[] = {
    {"-h", Takes::Nothing, false, [](State& a, Text) { a.action = Action::Help; }},
    {"--help", Takes::Nothing, false, [](State& a, Text) { a.action = Action::Help; }},
    {"--version", Takes::Nothing, false, [](State& a, Text) { a.action = Action::Version; }},
    {"--list-passes", Takes::Nothing, false, [](State& a, Text) { a.action = Action::ListPasses; }},
    {"-o", Takes::Attached, false, [](State& a, Text value) { set_name(a.output, "-o", value); }},
    {"--out-dir", Takes::Value, false, [](State& a, Text value) { set_name(a.output_folder, "--out-dir", value); }},
    {"--report", Takes::Value, false, [](State& a, Text value) { set_name(a.report, "--report", value); }},
    {"--incremental", Takes::Value, false, [](State& a, Text value) { set_name(a.record, "--incremental", value); }},
    {"--manifest", Takes::Value, false, [](State& a, Text value) { a.manifests.push_back(value); }},
    {"--format", Takes::Value, true, set_format},
    {"--link", Takes::Nothing, true, [](State& a, Text) { a.links = true; }},
    {"-j", Takes::Attached, false, set_jobs},
    {"-I", Takes::Attached, true, [](State& a, Text value) { a.glsl.include_folders.push_back(value); }},
    {"-D", Takes::Attached, true, define},
    {"-g", Takes::Nothing, true, [](State& a, Text) { a.glsl.debug = glsl::DebugInfo::Lines; }},
    {"-gV", Takes::Nothing, true, [](State& a, Text) { a.glsl.debug = glsl::DebugInfo::Variables; }},
    {"-gVS", Takes::Nothing, true, [](State& a, Text) { a.glsl.debug = glsl::DebugInfo::VariablesAndSource; }},
    {"-fshader-stage", Takes::Value, false, set_stage},
    {"-MD", Takes::Nothing, false, [](State& a, Text) { a.writes_depfiles = true; }},
    {"-MF", Takes::Attached, false, [](State& a, Text value) { set_name(a.depfile, "-MF", value); }},
    {"-MT", Takes::Attached, false, [](State& a, Text value) { set_name(a.depfile_target, "-MT", value); }},
    {"--target-env", Takes::Value, true, set_target},
    {"--passes", Takes::Value, true, nullptr},
    {"--specialize", Takes::Value, true, nullptr},
    {"--set-spec-const-default-value", Takes::Value, true, nullptr},
    {"--max-id-bound", Takes::Value, true, nullptr},
};
// clang-format on

const Flag* find_flag(Text word) {
  const Flag* found = std::ranges::find_if(kFlags, [&](const Flag& flag) {
    if (!word.starts_with(flag.name)) return false;
    return word.size() == flag.name.size() || flag.takes == Takes::Attached ||
           (flag.takes == Takes::Value && word[flag.name.size()] == '=');
  });
  return found != std::end(kFlags) ? found : nullptr;
}

void apply_flag(State& a, const std::vector<std::string>& words, size_t& at) {
  Text word = words[at];
  const Flag* flag = find_flag(word);
  if (flag == nullptr) return add_library_flag(a, a.recipe.emplace_back(word));
  std::string value;
  if (word.size() > flag->name.size()) {
    value = word.substr(flag->name.size() + (flag->takes == Takes::Value ? 1 : 0));
  } else if (flag->takes != Takes::Nothing) {
    if (++at == words.size()) throw UserError("option '" + word + "' needs a value");
    value = words[at];
  }
  const std::string joined = std::string(flag->name) + "=" + value;
  if (flag->shapes_output) a.recipe.push_back(joined);
  flag->apply != nullptr ? flag->apply(a, value) : add_library_flag(a, joined);
}

void parse(State& a, const std::vector<std::string>& words, int depth) {
  constexpr std::string_view kConfig = "-Oconfig=";
  bool only_inputs = false;
  for (size_t at = 0; at < words.size(); ++at) {
    Text word = words[at];
    if (only_inputs || word.size() < 2 || (word[0] != '-' && word[0] != '@')) {
      a.inputs.push_back({word, a.stage});
    } else if (word == "--") {
      only_inputs = true;
    } else if (word[0] == '@' || word.starts_with(kConfig)) {
      const std::string file = word.substr(word[0] == '@' ? 1 : kConfig.size());
      if (depth == kDeepestFiles)
        throw UserError(file + ": files of arguments are nested too deeply; does one name itself?");
      parse(a, read_arguments(file), depth + 1);
    } else {
      apply_flag(a, words, at);
    }
  }
}

void check_files(const Arguments& a) {
  const auto require = [](bool holds, const char* fault) {
    if (!holds) throw UserError(fault);
  };
  const bool has_input = !a.inputs.empty() || !a.manifests.empty();
  require(has_input || (a.output && !is_terminal(stdin)), "no input file; see --help");
  const bool only_looks = (a.options.print_ir || a.report) && !a.output && !a.output_folder;
  require(a.output.has_value() != a.output_folder.has_value() || only_looks, "give either -o FILE or --out-dir DIR");
  require(!a.output || (a.inputs.size() <= 1 && a.manifests.empty()), "more than one input needs --out-dir");
  require(!a.links || (a.manifests.empty() && !a.output), "--link takes the stages of one pipeline, and --out-dir");
  require(!a.depfile_target || a.writes_depfiles || a.depfile, "-MT needs -MD or -MF");
  require(!(a.writes_depfiles || a.depfile || a.record) || !only_looks, "-MD, -MF and --incremental need an output");
  require(!a.writes_depfiles || a.depfile || a.output != "-", "-MD needs -MF when the output is standard output");
  require(a.output != "-" || (a.report != "-" && a.depfile != "-"), "only one thing can go to standard output");
}

}  // namespace

void check_define(const std::string& name, const std::string& value) {
  const auto is_letter = [](char c) { return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const std::string word = name.substr(0, name.ends_with(')') ? name.find('(') : name.size());
  const bool is_name = !word.empty() && is_letter(word[0]) &&
                       std::ranges::all_of(word, [&](char c) { return is_letter(c) || (c >= '0' && c <= '9'); });
  if (!is_name) throw UserError("'" + name + "' cannot be the name of a macro");
  if ((name + value).find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos || value.ends_with('\\'))
    throw UserError("the value of the macro " + word + " must be one line");
}

Arguments parse_arguments(const std::vector<std::string>& words) {
  State state;
  parse(state, words, 0);
  if (state.action == Action::Optimize) check_files(state);
  if (state.inputs.empty() && state.manifests.empty()) state.inputs.push_back({"-", state.stage});
  return state;
}

}  // namespace hone::cli
