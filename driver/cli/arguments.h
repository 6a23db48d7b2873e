#pragma once
#include <spirv-hone/hone.hpp>

#include "frontend/glsl/compiler.h"

namespace hone::cli {

struct Input {
  std::string path;
  std::optional<glsl::Stage> stage;  // from -fshader-stage
};

struct Arguments {
  enum class Action { Optimize, Help, Version, ListPasses };
  Action action = Action::Optimize;
  Options options;
  glsl::Settings glsl;
  std::vector<Input> inputs;
  std::vector<std::string> manifests;
  std::optional<std::string> output, output_folder, report, record;
  std::optional<std::string> depfile, depfile_target;
  bool writes_depfiles = false, writes_headers = false, links = false;
  unsigned jobs = 0;  // 0: one for each core
  /// The flags that can change an output, to tell whether an earlier one still holds.
  std::vector<std::string> recipe;
};

/// Throws UserError.
Arguments parse_arguments(const std::vector<std::string>& words);
/// Throws UserError unless `#define name value` is one sound line.
void check_define(const std::string& name, const std::string& value);

}  // namespace hone::cli
