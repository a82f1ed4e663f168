#include "core/hunt/report.h"

#include <llvm/ADT/StringRef.h>

#include <fmt/ranges.h>

namespace irstep::hunt {

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string placeOf(const trace::Trace& trace, trace::StepNumber step,
                    std::optional<trace::UnitId> unit) {
  const bool named = unit && unit != trace::UnitId::Globals;
  return fmt::format("step {} ({}){}", step, trace.steps()[step].pass,
                     named ? " in " + trace.unit(*unit).name : "");
}

std::string headlineOf(std::string_view message) {
  const llvm::StringRef machine = llvm::StringRef(message).split("*** Bad machine code: ").second;
  return (machine.empty() ? llvm::StringRef(message) : machine)
      .split('\n')
      .first.rtrim("*!. ")
      .str();
}

std::string noteOnWithheld(std::span<const std::string> flags) {
  if (flags.empty())
    return {};
  return fmt::format("The replay ran without {}. If you trust the trace, add --trust.",
                     fmt::join(flags, " "));
}

std::vector<std::optional<std::uint32_t>> linesOf(const check::RunAccount& run,
                                                  const trace::Snapshot& function) {
  std::optional<std::uint32_t> signature;
  std::vector<std::uint32_t> instructions;
  for (const trace::Item& item : function.items)
    if (item.kind == trace::ItemKind::Instruction)
      instructions.push_back(item.firstLine);
  for (std::uint32_t line = 0; line < function.lines.size() && !signature; ++line)
    if (function.lines[line].text.starts_with("define "))
      signature = line;
  std::vector<std::optional<std::uint32_t>> lines;
  for (const check::LineValue& value : run.values)
    if (!value.instruction)
      lines.push_back(signature);
    else if (*value.instruction < instructions.size())
      lines.emplace_back(instructions[*value.instruction]);
    else
      lines.emplace_back();
  return lines;
}

} // namespace irstep::hunt
