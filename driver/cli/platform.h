// All that standard C++ cannot do. Nothing else in the product depends on the operating system.
#pragma once
#include <cstdio>
#include <string>

namespace hone::cli {

/// Keeps line ends from being converted, and a closed pipe or a file size limit from ending the process.
void prepare_streams();
bool is_terminal(std::FILE* stream);
/// Loads a module from where the program's libraries are. Throws UserError.
void* load_symbol(const std::string& module, const char* name);

}  // namespace hone::cli
