#include "app/cli/commands.h"
#include "app/cli/lookup.h"
#include "app/cli/output.h"
#include "app/cli/parser.h"
#include "passes/table.h"

namespace irstep::cli {
namespace {

using decision::PassDefinition;
using decision::Rule;

std::string_view whenOff(const Rule& rule) {
  constexpr std::array names{"safe", "unsound", "fixed"};
  return names.at(static_cast<std::size_t>(rule.whenOff));
}

void printRulesAsJson(const PassDefinition& pass) {
  for (const Rule* rule : pass.rules)
    printJson({{"rule", rule->id},
               {"id", rule->id},
               {"pass", pass.name},
               {"explanation", rule->explanation},
               {"when_off", whenOff(*rule)}});
}

void printRules(const PassDefinition& pass) {
  constexpr std::array warnings{"", "  (unsound when off)", "  (cannot be switched off)"};
  fmt::print("{}: {}\n", pass.name, pass.description);
  for (const Rule* rule : pass.rules)
    fmt::print("  {}{}\n      {}\n", rule->id, warnings.at(static_cast<std::size_t>(rule->whenOff)),
               rule->explanation);
  fmt::print("\n");
}

std::string escapeMarkdown(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    if (std::string_view("\\|<*[$").find(character) != std::string_view::npos)
      escaped += '\\';
    escaped += character;
  }
  return escaped;
}

constexpr std::string_view manualOpening = R"(# Rules

Each decision of our passes names one of these rules. `--disable-rule=ID,...` switches rules off.
`scripts/update-rules` generates this page from the passes' own tables.

| When off | Meaning |
| --- | --- |
| safe | The pass does less, or more, and its result is still right. |
| unsound | The pass may produce wrong or invalid code. |
| fixed | The rule cannot be switched off: it only reports, or the pass cannot go on without it. |
)";

void printAsMarkdown(const PassDefinition& pass) {
  fmt::print("\n## {}\n\n{}\n\n| Rule | When off | Explanation |\n| --- | --- | --- |\n", pass.name,
             escapeMarkdown(pass.description));
  for (const Rule* rule : pass.rules)
    fmt::print("| `{}` | {} | {} |\n", rule->id, whenOff(*rule), escapeMarkdown(rule->explanation));
}

} // namespace

int runRules(const Invocation& invocation) {
  bool json = false;
  bool markdown = false;
  Parser parser(invocation);
  parser.add("--json", json, jsonHelp);
  parser.add("--markdown", markdown, "Print the manual's page of rules");
  parser.parse();
  if (json && markdown)
    throw std::runtime_error("give --json or --markdown, not both");

  if (markdown)
    fmt::print("{}", manualOpening);
  const auto print = json ? printRulesAsJson : markdown ? printAsMarkdown : printRules;
  for (const PassDefinition* pass : passes::table())
    print(*pass);
  for (const decision::Observer* observer : passes::observers())
    print({.name = observer->name, .description = observer->description, .rules = observer->rules});
  return 0;
}

} // namespace irstep::cli
