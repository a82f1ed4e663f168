#include "app/cli/commands.h"
#include "app/cli/lookup.h"
#include "app/cli/output.h"
#include "app/cli/parser.h"
#include "core/diff/history.h"

namespace irstep::cli {

int runSearch(const Invocation& invocation) {
  std::string path;
  std::optional<std::string> function;
  std::optional<std::uint32_t> limit;
  diff::Query query;
  bool json = false;
  Parser parser(invocation);
  parser.add("trace", path, traceHelp);
  parser.add("text", query.text, "Plain text to look for within each line");
  parser.add("--function", function, functionHelp);
  parser.add("--ignore-case", query.ignoreCase, "Match upper and lower case alike");
  parser.add("--limit", limit, "End after this many hits");
  parser.add("--json", json, jsonHelp);
  parser.parse();
  if (query.text.empty())
    throw std::runtime_error("the text to look for is empty");

  const trace::Trace trace = openTrace(path);
  if (function)
    query.unit = requireUnit(trace, *function);
  query.limit = limit ? *limit : SIZE_MAX;
  const std::vector<diff::Hit> hits = *diff::search(trace, query);
  for (const diff::Hit& hit : hits) {
    const std::string_view pass = trace.steps()[hit.step].pass;
    const std::string& name = trace.unit(hit.unit).name;
    const std::string_view event = hit.appeared ? "appears" : "disappears";
    const bool isGlobals = hit.unit == trace::UnitId::Globals;
    if (json)
      printJson({{"step", hit.step},
                 {"pass", pass},
                 {"function", isGlobals ? Json() : Json(name)},
                 {"globals", isGlobals},
                 {"event", event},
                 {"line", lineNumber(hit.line)},
                 {"text", hit.text}});
    else
      fmt::print("{:>6}  {}: {} in {}, line {}\n          {}\n", hit.step, pass, event, name,
                 hit.line + 1, hit.text);
  }
  if (hits.empty() && query.limit != 0)
    fmt::print(stderr, "irstep-cli: note: no step adds or removes that text\n");
  return 0;
}

} // namespace irstep::cli
