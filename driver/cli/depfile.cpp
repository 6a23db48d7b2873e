#include "driver/cli/depfile.h"

#include "driver/cli/user_error.h"

namespace hone::cli {
namespace {

// As GCC does it. A colon after a drive letter is understood as it is.
void append_name(std::string& rule, const std::string& name) {
  if (name.find_first_of("\r\n") != std::string::npos)
    throw UserError("a dependency file cannot name '" + name + "', which has a line break");
  size_t slashes = 0;
  for (size_t i = 0; i < name.size(); ++i) {
    const char c = name[i];
    if (c == ' ' || c == '\t') rule.append(slashes + 1, '\\');
    if (c == '#' || (c == ':' && i != 1)) rule += '\\';
    if (c == '$') rule += '$';
    rule += c;
    slashes = c == '\\' ? slashes + 1 : 0;
  }
}

}  // namespace

std::string make_rule(const std::string& target, const std::vector<std::string>& files) {
  std::string rule;
  append_name(rule, target);
  rule += ':';
  for (const std::string& file : files) append_name(rule += ' ', file);
  return rule += '\n';
}

}  // namespace hone::cli
