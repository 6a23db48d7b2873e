#include "driver/cli/report.h"

#include <array>
#include <cinttypes>
#include <cmath>

#include "driver/cli/located_json.h"

namespace hone::cli {
namespace {

double milliseconds(std::chrono::nanoseconds time) { return std::round(static_cast<double>(time.count()) / 1e3) / 1e3; }

void add_figures(Json& json, const ReportEntry& entry) {
  json["bytes"] = {{"before", entry.before.bytes}, {"after", entry.after.bytes}};
  json["instructions"] = {{"before", entry.before.instructions}, {"after", entry.after.instructions}};
  json["milliseconds"] = {{"load", milliseconds(entry.load_time)}, {"optimize", milliseconds(entry.optimize_time)}};
}

Json describe(const MemoryVariable& v) {
  std::string message = (v.name.empty() ? "an unnamed variable " : "`" + v.name + "` ") + v.reason;
  if (v.line != 0)
    message += (v.reason.find(',') == std::string::npos ? " at " : ", at ") + v.file + ":" + std::to_string(v.line);
  return {{"name", v.name},
          {"reason", v.reason},
          {"file", v.line != 0 ? Json(v.file) : Json()},
          {"line", v.line != 0 ? Json(v.line) : Json()},
          {"message", message}};
}

template <class... Values>
std::string row(const char* format, Values... values) {
  std::array<char, 128> text{};
  std::snprintf(text.data(), text.size(), format, values...);
  return text.data();
}

}  // namespace

std::string format_report(const std::vector<Job>& jobs, const std::vector<ReportEntry>& entries) {
  Json shaders = Json::array();
  ReportEntry total;
  for (size_t i = 0; i < jobs.size(); ++i) {
    const ReportEntry& entry = entries[i];
    Json& shader = shaders.emplace_back(
        Json{{"input", jobs[i].input}, {"output", jobs[i].output.empty() ? Json() : Json(jobs[i].output)}});
    if (!entry.error.empty()) {
      shader["error"] = entry.error;
      continue;
    }
    add_figures(shader, entry);
    Json& variables = shader["variables_in_memory"] = Json::array();
    for (const MemoryVariable& variable : entry.variables) variables.push_back(describe(variable));
    total.before += entry.before;
    total.after += entry.after;
    total.load_time += entry.load_time;
    total.optimize_time += entry.optimize_time;
  }
  Json report{{"format", 1}, {"shaders", std::move(shaders)}};
  add_figures(report["total"], total);
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string format_statistics(const Statistics& statistics) {
  constexpr const char* kSizes = "%-26s %12" PRIu64 " %12" PRIu64 "\n";
  std::string table = row("%-26s %12s %12s\n", "", "before", "after");
  table += row(kSizes, "bytes", statistics.before.bytes, statistics.after.bytes);
  table += row(kSizes, "instructions in functions", statistics.before.instructions, statistics.after.instructions);
  table += row("\n%-26s %12s %12s\n", "pass", "changes", "time");
  for (const PassStatistics& pass : statistics.passes) {
    if (pass.runs == 0) continue;
    table +=
        row("%-26s %12" PRIu64 " %9.3f ms\n", std::string(pass.name).c_str(), pass.changes, milliseconds(pass.time));
  }
  return table;
}

}  // namespace hone::cli
