#pragma once

#include "app/cli/json.h"
#include "core/hunt/report.h"

#include <chrono>

/// How `check` and `reduce` print.
namespace irstep::cli {

constexpr const char* trustHelp = "Also replay stored flags that are not known to be harmless";
constexpr const char* progressHelp = "Tell of progress, also if this is no terminal";
constexpr const char* inputHelp = "Values to try before our own; repeatable";

/// JSON lines if both were asked for, and else a line on standard error that a terminal rewrites.
class ProgressLine {
public:
  ProgressLine(bool asked, bool json);
  ~ProgressLine() { clear(); }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void show(const hunt::Progress& progress);
  void clear();

private:
  enum class Form : std::uint8_t { None, Json, Terminal, Lines };
  Form form_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point last_;
};

Json toJson(const trace::Trace& trace, const hunt::Row& row);
Json toJson(const trace::Trace& trace, const hunt::Report& report);

void printReport(const trace::Trace& trace, const hunt::Report& report);

} // namespace irstep::cli
