#include "core/record/stock/catalog.h"

#include "app/cli/commands.h"
#include "app/cli/lookup.h"
#include "app/cli/output.h"
#include "app/cli/parser.h"
#include "passes/table.h"

#include <fmt/format.h>

namespace irstep::cli {

int runPasses(const Invocation& invocation) {
  std::optional<std::string> triple;
  bool json = false;
  Parser parser(invocation);
  parser.add("--triple", triple, "Leave out the passes of other targets");
  parser.add("--json", json, jsonHelp);
  parser.parse();

  record::initializeLlvm();
  for (const record::PassEntry& pass : record::listPasses(triple.value_or(""), passes::table()))
    if (json)
      printJson({{"name", pass.name},
                 {"kind", pass.kind},
                 {"parameters", pass.parameters},
                 {"description", pass.description}});
    else
      fmt::print("{:<44} {:<9} {}\n", pass.name, pass.kind, pass.description);
  return 0;
}

int runTargets(const Invocation& invocation) {
  bool json = false;
  Parser parser(invocation);
  parser.add("--json", json, "Print one JSON object a line, with the names of the CPUs");
  parser.parse();

  record::initializeLlvm();
  for (const record::TargetEntry& target : record::listTargets())
    if (json)
      printJson({{"name", target.name},
                 {"description", target.description},
                 {"triple", target.triple},
                 {"cpus", target.cpus}});
    else
      fmt::print("{:<12} {:<32} {} ({} CPUs)\n", target.name, target.triple, target.description,
                 target.cpus.size());
  return 0;
}

} // namespace irstep::cli
