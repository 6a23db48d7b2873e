#include "driver/cli/located_json.h"

#include <sstream>

#include "driver/cli/files.h"
#include "driver/cli/user_error.h"

namespace hone::cli {

LocatedJson::LocatedJson(std::string path) : path_(std::move(path)) {
  constexpr size_t kDeepest = 16;
  const std::string text = naming(path_, [&] { return read_text(path_); });
  std::istringstream stream(text);
  size_t counted = 0;
  size_t line = 1;
  // The parser may have read one character past a value, so that one does not count.
  const auto current_line = [&] {
    const auto end = std::min<size_t>(stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in), text.size());
    for (; counted + 1 < end; ++counted) line += text[counted] == '\n' ? 1 : 0;
    return line;
  };
  struct Open {
    std::string place;
    std::optional<size_t> elements;  // of an array, so far
  };
  std::vector<Open> open;
  std::string place;
  const auto on_event = [&](int /*depth*/, Json::parse_event_t event, const Json& parsed) {
    using Event = Json::parse_event_t;
    if (event == Event::object_end || event == Event::array_end) {
      open.pop_back();
    } else if (event == Event::key) {
      place = open.back().place + (open.back().place.empty() ? "" : ".") + parsed.get<std::string>();
      if (!lines_.insert_or_assign(place, current_line()).second) reject(place, "the key is given twice");
    } else {
      if (!open.empty() && open.back().elements)
        place = open.back().place + "[" + std::to_string((*open.back().elements)++) + "]";
      lines_.try_emplace(place, current_line());
      if (event != Event::value)
        open.push_back({place, event == Event::array_start ? std::optional<size_t>(0) : std::nullopt});
      if (open.size() > kDeepest) reject(place, "it is nested too deeply");
    }
    return true;
  };
  try {
    root_ = Json::parse(stream, on_event, true, true);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();  // "[kind] parse error at line 1, column 2: fault"
    const size_t fault = std::min(message.find(": "), message.size() - 2) + 2;
    throw SourceError(path_ + ":" + std::to_string(current_line()) +
                      ": error: " + std::string(fault < message.size() ? message.substr(fault) : message) + "\n");
  }
}

void LocatedJson::reject(const std::string& place, const std::string& fault) const {
  const auto line = lines_.find(place);
  throw SourceError(path_ + ":" + std::to_string(line != lines_.end() ? line->second : 1) +
                    ": error: " + (place.empty() ? "" : place + ": ") + fault + "\n");
}

}  // namespace hone::cli
