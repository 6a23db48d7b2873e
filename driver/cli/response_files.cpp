#include "driver/cli/response_files.h"

#include <algorithm>

#include "driver/cli/files.h"
#include "driver/cli/user_error.h"

namespace hone::cli {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";

// Takes one argument off the front of `rest`.
std::string take_argument(std::string_view& rest) {
  std::string argument;
  char quote = 0;
  while (!rest.empty() && (quote != 0 || kBlanks.find(rest[0]) == std::string_view::npos)) {
    const size_t slashes = quote == '\'' ? 0 : std::min(rest.find_first_not_of('\\'), rest.size());
    rest.remove_prefix(slashes);
    const bool escapes = rest.starts_with('"') || (quote == 0 && rest.starts_with(' '));
    argument.append(escapes ? slashes / 2 : slashes, '\\');
    if (slashes != 0 && !(escapes && slashes % 2 == 1)) continue;
    // An apostrophe within a word is a letter.
    const bool opens =
        quote == 0 && (rest[0] == '"' || (rest[0] == '\'' && (argument.empty() || argument.back() == '=')));
    if (slashes == 0 && (opens || (quote != 0 && rest[0] == quote))) {
      quote = opens ? rest[0] : '\0';
    } else {
      argument += rest[0];
    }
    rest.remove_prefix(1);
  }
  if (quote != 0) throw UserError("a quote is not closed");
  return argument;
}

}  // namespace

std::vector<std::string> read_arguments(const std::string& path) {
  return naming(path, [&] {
    const std::string text = read_text(path);
    std::vector<std::string> arguments;
    for (std::string_view rest = text;;) {
      rest.remove_prefix(std::min(rest.find_first_not_of(kBlanks), rest.size()));
      if (rest.empty()) return arguments;
      if (rest[0] == '#') {
        rest.remove_prefix(std::min(rest.find_first_of("\r\n"), rest.size()));
      } else {
        arguments.push_back(take_argument(rest));
      }
    }
  });
}

}  // namespace hone::cli
