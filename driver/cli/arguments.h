#pragma once
#include <stdexcept>

#include "driver/optimizer.h"

namespace hone::cli {

/// Bad usage, or a file that cannot be read or written.
struct UserError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Arguments {
  enum class Action { Optimize, Help, Version, ListPasses };
  Action action = Action::Optimize;
  Options options;
  std::vector<std::string> inputs;
  std::optional<std::string> output, output_folder;
  unsigned jobs = 0;  // 0: one for each core
};

/// Throws UserError.
Arguments parse_arguments(int argc, char** argv);
std::string_view help_text();

}  // namespace hone::cli
