// All that standard C++ cannot do. Nothing else in the product depends on the operating system.
#pragma once
#include <cstdio>
#include <string>

namespace hone::cli {

/// Keeps line ends from being converted, and a closed pipe or a file size limit from ending the process.
void prepare_streams();
bool is_terminal(std::FILE* stream);
/// A path to the running program; where the system has none, there is no such file.
std::string program_path();
void refuse_huge_pages();
/// Makes a new file appear with all of its content in one step, where the system has a way that is cheaper than
/// renaming. If it returns false, for whatever reason, nothing was made.
bool create_at_once(const std::string& folder, const std::string& path, std::string_view bytes);
/// Loads a module from where the program's libraries are. Throws UserError.
void* load_symbol(const std::string& module, const char* name);

/// While it lives, a crash on this thread, even for lack of stack, prints `line` and ends the process with `status`.
class LastWords {
 public:
  LastWords(std::string line, int status);
  LastWords(const LastWords&) = delete;
  LastWords& operator=(const LastWords&) = delete;
  ~LastWords();

  const std::string line;
  const int status;
};

}  // namespace hone::cli
