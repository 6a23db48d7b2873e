#pragma once
#include <string>

#include "ir/module.h"

namespace hone {

struct VariableInMemory {
  std::string name;    // empty if it has none
  std::string reason;  // continues a sentence that the name begins
  std::string file;    // of the use that is the reason; empty if it is not known
  uint32_t line = 0;
};

/// The Function and Private variables that are left, each with what keeps it from becoming values.
/// Skips: ray queries and the like, which can only be variables.
std::vector<VariableInMemory> find_variables_in_memory(Module& m);

}  // namespace hone
