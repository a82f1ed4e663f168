#pragma once

#include "core/diff/diff.h"
#include "core/report/json.h"

#include <fmt/core.h>

#include <chrono>

/// How the commands print.
namespace irstep::cli {

using report::Json;

inline void printJson(const Json& object) {
  fmt::print("{}", report::lineOf(object));
}

/// The command line counts lines from 1.
inline Json lineNumber(std::optional<std::uint32_t> line) {
  return line ? Json(*line + 1) : Json();
}

inline Json textOrNull(std::string_view text) {
  return text.empty() ? Json() : Json(text);
}

/// The counts, and the rows that are changes.
void addToJson(Json& object, const diff::Diff& result);

/// The changes with `context` lines around each, 3 if none is given, and then the counts.
void printDiff(const diff::Diff& result, std::optional<std::uint32_t> context);

constexpr const char* trustHelp = "Also replay stored flags that are not known to be harmless";
constexpr const char* progressHelp = "Tell of progress, also if this is no terminal";
constexpr const char* jobsHelp = "How many processes work at once (default: one for each core)";
constexpr const char* inputHelp = "Values to try before our own; repeatable";

/// JSON lines if both were asked for, and else a line on standard error that a terminal rewrites.
class ProgressLine {
public:
  ProgressLine(bool asked, bool json);
  ~ProgressLine() { clear(); }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void show(const report::Progress& progress);
  void clear();

private:
  enum class Form : std::uint8_t { None, Json, Terminal, Lines };
  Form form_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point last_;
};

void printReport(const trace::Trace& trace, const report::Report& report);

} // namespace irstep::cli
