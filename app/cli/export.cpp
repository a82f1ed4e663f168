#include "app/cli/commands.h"
#include "app/cli/lookup.h"
#include "app/cli/parser.h"
#include "core/page/page.h"
#include "core/trace/destination.h"

#include <fmt/core.h>

#include <csignal>

namespace irstep::cli {

int runExport(const Invocation& invocation) {
  std::string path;
  std::string output;
  std::optional<std::string> function;
  page::Options options;
  Parser parser(invocation);
  parser.add("trace", path, traceHelp);
  parser.add("--function", function, "The function's symbol; without this, all that changed");
  parser.add("-o,--output", output, "The page to write, or - for standard output");
  parser.add("--hide-debug", options.hideDebugInfo, hideDebugHelp);
  parser.parse();

  const trace::Trace trace = openTrace(path);
  if (function)
    options.unit = requireUnit(trace, *function);
  std::optional<trace::Destination> destination;
  if (output != "-")
    destination.emplace(output, trace::FileKind::Page, inputsOf(trace));
  const page::Page page = page::render(trace, options);
  // A limit on the size of files is then a failed write like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  if (destination)
    destination->commit(page.html);
  else
    fmt::print("{}", page.html);
  if (page.leftOut != 0)
    fmt::print(stderr,
               "irstep-cli: note: the page has {} of {} functions, as it stops at {} functions or "
               "{} MB; --function gives any other\n",
               page.functions, page.functions + page.leftOut, options.mostFunctions,
               options.mostBytes / 1'000'000);
  return 0;
}

} // namespace irstep::cli
