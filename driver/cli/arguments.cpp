#include "driver/cli/arguments.h"

#include <getopt.h>

#include <charconv>

namespace hone::cli {
namespace {

constexpr std::string_view kHelp = R"(Usage: spirv-hone [options] INPUT -o OUTPUT
       spirv-hone [options] INPUT... --out-dir DIR

Optimizes SPIR-V modules. INPUT and OUTPUT may be - for standard input and output, and may be
the same file. With --out-dir, files keep their names, and the .spv files under a folder keep
their places in it.

Optimization:
  -O                      the default pipeline
  -Os                     favour size over everything; never larger than -O
  --inline-entry-points-exhaustive
                          inline every call, within a size budget
  --passes=A,B,C          exactly these passes, in order; an empty list only lifts and lowers
  --list-passes           name the passes and exit

Output:
  -o FILE                 where to write the one input's result
  --out-dir DIR           where to write any number of results
  -jN                     optimize N files at once (default: one for each core)
  --stats                 print sizes, and each pass's changes and time, on standard error
  --print-ir              print the optimized IR on standard error; needs no -o

Validation:
  --target-env=ENV        the rules to check, as in spirv-opt: vulkan1.3, spv1.6, opencl2.2...
                          Without it or a layout flag, any block layout is accepted.
  --scalar-block-layout  --relax-block-layout  --uniform-buffer-standard-layout
  --workgroup-scalar-block-layout  --skip-block-layout  --relax-struct-store
                          as in spirv-val
  --skip-validation       do not check the input, which must then be valid
  --skip-output-validation
                          do not check the output
  --validate-after-all    check the IR after every pass

  --help  --version

Exit status: 0 on success, 1 for bad input or usage, 3 for a fault in spirv-hone.
)";

struct Flag {
  const char* name;
  int takes_value;
  void (*apply)(Arguments&, const char* value);
};

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> items;
  while (!text.empty()) {
    items.emplace_back(text.substr(0, text.find(',')));
    text.remove_prefix(std::min(items.back().size() + 1, text.size()));
  }
  return items;
}

unsigned parse_jobs(std::string_view text) {
  unsigned jobs = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), jobs);
  if (error != std::errc() || end != text.data() + text.size() || jobs == 0) {
    throw UserError("-j takes a positive number, not '" + std::string(text) + "'");
  }
  return jobs;
}

using Action = Arguments::Action;
// clang-format off
constexpr Flag kFlags[] = {
    {"help", no_argument, [](Arguments& a, const char*) { a.action = Action::Help; }},
    {"version", no_argument, [](Arguments& a, const char*) { a.action = Action::Version; }},
    {"list-passes", no_argument, [](Arguments& a, const char*) { a.action = Action::ListPasses; }},
    {"out-dir", required_argument, [](Arguments& a, const char* value) { a.output_folder = value; }},
    {"passes", required_argument, [](Arguments& a, const char* value) { a.options.passes = split_list(value); }},
    {"target-env", required_argument, [](Arguments& a, const char* value) { a.options.target_env = value; }},
    {"inline-entry-points-exhaustive", no_argument, [](Arguments& a, const char*) { a.options.inline_everything = true; }},
    {"stats", no_argument, [](Arguments& a, const char*) { a.options.collect_statistics = true; }},
    {"print-ir", no_argument, [](Arguments& a, const char*) { a.options.print_ir = true; }},
    {"validate-after-all", no_argument, [](Arguments& a, const char*) { a.options.validate_after_each_pass = true; }},
    {"skip-validation", no_argument, [](Arguments& a, const char*) { a.options.validate_input = false; }},
    {"skip-output-validation", no_argument, [](Arguments& a, const char*) { a.options.validate_output = false; }},
    {"scalar-block-layout", no_argument, [](Arguments& a, const char*) { a.options.layout.scalar_block_layout = true; }},
    {"relax-block-layout", no_argument, [](Arguments& a, const char*) { a.options.layout.relax_block_layout = true; }},
    {"skip-block-layout", no_argument, [](Arguments& a, const char*) { a.options.layout.skip_block_layout = true; }},
    {"relax-struct-store", no_argument, [](Arguments& a, const char*) { a.options.layout.relax_struct_store = true; }},
    {"uniform-buffer-standard-layout", no_argument,
     [](Arguments& a, const char*) { a.options.layout.uniform_buffer_standard_layout = true; }},
    {"workgroup-scalar-block-layout", no_argument,
     [](Arguments& a, const char*) { a.options.layout.workgroup_scalar_block_layout = true; }},
};
// clang-format on
constexpr int kFirstFlagCode = 256;

void check_files(const Arguments& arguments) {
  if (arguments.inputs.empty()) throw UserError("no input file; see --help");
  const bool only_prints = arguments.options.print_ir && !arguments.output && !arguments.output_folder;
  if (arguments.output.has_value() == arguments.output_folder.has_value() && !only_prints)
    throw UserError("give either -o FILE or --out-dir DIR");
  if (arguments.output == "" || arguments.output_folder == "") throw UserError("the output's name is empty");
  if (!arguments.output_folder && arguments.inputs.size() > 1) throw UserError("more than one input needs --out-dir");
}

}  // namespace

Arguments parse_arguments(int argc, char** argv) {
  std::vector<option> table;
  for (const Flag& flag : kFlags)
    table.push_back({flag.name, flag.takes_value, nullptr, kFirstFlagCode + static_cast<int>(table.size())});
  table.push_back({});

  Arguments arguments;
  // The leading '-' keeps inputs in line with the flags, whatever POSIXLY_CORRECT says; ':' leaves the messages to us.
  for (int code = 0; (code = getopt_long(argc, argv, "-:ho:j:O::", table.data(), nullptr)) != -1;) {
    const std::string value = optarg != nullptr ? optarg : "";
    switch (code) {
      case 1: arguments.inputs.push_back(value); break;
      case 'h': arguments.action = Action::Help; break;
      case 'o': arguments.output = value; break;
      case 'j': arguments.jobs = parse_jobs(value); break;
      case 'O':
        if (!value.empty() && value != "s") throw UserError("unknown option '-O" + value + "'; there are -O and -Os");
        arguments.options.favor_size = value == "s";
        break;
      case ':': throw UserError(std::string("option '") + argv[optind - 1] + "' needs a value");
      case '?': {
        const bool is_short = optopt > 0 && optopt < kFirstFlagCode;
        throw UserError("unknown option '" +
                        (is_short ? std::string{'-', static_cast<char>(optopt)} : argv[optind - 1]) + "'; see --help");
      }
      default: kFlags[code - kFirstFlagCode].apply(arguments, value.c_str());
    }
  }
  arguments.inputs.insert(arguments.inputs.end(), argv + optind, argv + argc);
  if (arguments.action != Action::Optimize) return arguments;
  if (const std::string fault = check_options(arguments.options); !fault.empty()) throw UserError(fault);
  check_files(arguments);
  return arguments;
}

std::string_view help_text() { return kHelp; }

}  // namespace hone::cli
