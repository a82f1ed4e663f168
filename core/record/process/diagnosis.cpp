#include "core/record/process/diagnosis.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <fmt/format.h>

#include <csignal>
#include <cstring>

namespace irstep::record {
namespace {

using llvm::StringRef;
using trace::FailureKind;

constexpr std::size_t longestMessage = std::size_t(64) << 10;
constexpr std::size_t longestHeadline = 300;
/// What `timeout` exits with.
constexpr int timeoutStatus = 124;

struct Headline {
  std::string text;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

/// The verifiers print what is wrong first, and end with a line that only says that something is.
StringRef verifierFinding(llvm::ArrayRef<StringRef> lines) {
  for (StringRef line : lines)
    if (line.consume_front("*** Bad machine code: "))
      return line.rtrim("* ");
  const auto* first = std::ranges::find_if(
      lines, [](StringRef line) { return !line.contains("warning: ") && !line.starts_with(" "); });
  return first == lines.end() ? StringRef() : *first;
}

/// The assembler counts the lines of its own text, and of the macros and files that it expands.
bool isOfAssembler(StringRef line) {
  line.consume_front("Included from ");
  return line.starts_with("<inline asm>:");
}

Headline findHeadline(StringRef log) {
  llvm::SmallVector<StringRef> lines;
  log.split(lines, '\n', -1, false);
  const llvm::Regex placed(":([0-9]+):([0-9]+): (error: )?(.*)");
  const llvm::Regex verified("[Bb]roken|cannot be verified|machine code errors");
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const StringRef line = lines[index];
    StringRef text = line.contains("LLVM ERROR: ") ? line.split("LLVM ERROR: ").second
                                                   : line.rsplit("error: ").second;
    if (text.empty())
      continue;
    Headline headline;
    // A parser shows the line and a caret. Other errors have places too, but in the source.
    llvm::SmallVector<StringRef> parts;
    const bool caret =
        std::ranges::any_of(llvm::ArrayRef(lines).drop_front(index).take_front(3),
                            [](StringRef next) { return next.ltrim(" \t~").starts_with("^"); });
    if (caret && placed.match(line, &parts) && !parts[1].getAsInteger(10, headline.line) &&
        !parts[2].getAsInteger(10, headline.column))
      text = parts[4];
    text.consume_front("<unknown>:0:0: ");
    headline.text = text.take_front(longestHeadline);
    if (headline.line != 0 && std::ranges::any_of(lines, isOfAssembler))
      return {headline.text + " (in inline assembly)"};
    const StringRef finding = verifierFinding(llvm::ArrayRef(lines).take_front(index));
    if (verified.match(text) && !finding.empty())
      headline.text =
          fmt::format("{} ({})", finding.take_front(longestHeadline).str(), text.rtrim(".!").str());
    return headline;
  }
  return {};
}

/// What happened, as the rest of a sentence whose subject is the pass or the tool.
std::pair<FailureKind, std::string> describe(const Outcome& outcome, const Headline& headline) {
  const std::string place = outcome.function.empty() ? "" : " in " + outcome.function;
  if (outcome.ended == Outcome::Ended::ByTimeout)
    return {FailureKind::Timeout,
            fmt::format("was still running{} after {:g} s, and was ended.", place, outcome.limit)};
  if (outcome.ended == Outcome::Ended::ByMemoryLimit)
    return {FailureKind::OutOfMemory,
            fmt::format("took more than {:.0f} MB{}, and was ended.", outcome.limit, place)};
  if (headline.text == "out of memory" || StringRef(outcome.log).contains("std::bad_alloc"))
    return {FailureKind::OutOfMemory, fmt::format("ran out of memory{}.", place)};
  const bool deliberate = outcome.signal == 0 || outcome.signal == SIGABRT;
  if (deliberate && !headline.text.empty())
    return {FailureKind::FatalError, fmt::format("failed{}: {}", place, headline.text)};
  if (outcome.signal == 0)
    return {FailureKind::FatalError,
            fmt::format("ended the run{} with status {}.", place, outcome.exitCode)};
  if (outcome.signal == SIGKILL)
    return {FailureKind::Crash,
            fmt::format("was killed from outside{}, as happens when memory runs out.", place)};
  return {FailureKind::Crash, fmt::format("crashed{}: {}.", place, strsignal(outcome.signal))};
}

} // namespace

Diagnosis diagnose(const Outcome& outcome) {
  Diagnosis diagnosis;
  trace::Ending& ending = diagnosis.ending;
  ending.log = outcome.log;
  ending.stopped = outcome.ended == Outcome::Ended::ByUser;
  ending.exitStatus = outcome.signal != 0 ? 128 + outcome.signal : outcome.exitCode;
  if (outcome.ended == Outcome::Ended::ByTimeout)
    ending.exitStatus = timeoutStatus;
  if (ending.exitStatus == 0 || ending.stopped)
    return diagnosis;

  const Headline headline = findHeadline(outcome.log);
  const auto [kind, predicate] = describe(outcome, headline);
  if (!outcome.pass.empty()) {
    ending.error = outcome.pass + " " + predicate;
    diagnosis.failure = {kind, ending.error,
                         StringRef(outcome.log).take_back(longestMessage).str()};
  } else if (kind != FailureKind::FatalError) {
    ending.error = "LLVM " + predicate;
  } else if (!headline.text.empty()) {
    ending.error = headline.text;
    ending.line = headline.line;
    ending.column = headline.column;
  } else {
    // Complaints about the command line do not say "error", and start with the tool's name.
    StringRef rest = outcome.log;
    while (rest.split('\n').first.contains("warning: "))
      rest = rest.split('\n').second;
    const StringRef first = rest.split('\n').first;
    const StringRef complaint = first.contains(": ") ? first.split(": ").second : first;
    ending.error = complaint.empty() ? "LLVM " + predicate : complaint.split("  Try: ").first.str();
  }
  return diagnosis;
}

} // namespace irstep::record
