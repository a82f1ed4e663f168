#include "core/hunt/flags.h"
#include "core/hunt/narrow.h"
#include "core/hunt/reduce.h"
#include "core/hunt/specimen.h"
#include "core/text/pass_traits.h"
#include "core/trace/includes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>

#include <fmt/ranges.h>

namespace irstep::hunt {
namespace {

using namespace llvm;

/// The user who stopped a reduction is waiting.
constexpr double secondsWhenStopped = 3;
constexpr std::size_t mostLogLines = 40;

bool isMir(const Specimen& specimen) {
  return specimen.job.format == trace::InputFormat::Mir;
}

/// Without comments, among which are the RUN and CHECK lines of the test that it came from.
std::string codeOf(const Specimen& specimen) {
  std::string code;
  for (const StringRef line : split(StringRef(specimen.job.input).trim('\n'), '\n')) {
    const StringRef text = line.ltrim();
    const bool isComment = text.starts_with(";") || (isMir(specimen) && text.starts_with("#"));
    if (!isComment && !text.starts_with("source_filename = ") &&
        !(text.empty() && (code.empty() || code.ends_with("\n\n"))))
      code += line.rtrim().str() + '\n';
  }
  return code;
}

/// It starts with `irstep-cli` if the stock tool cannot run it. `%s` is the test.
Words commandOf(const Specimen& specimen, StringRef testName) {
  const replay::Job& job = specimen.job;
  Words flags = without(job.flags, {"S"});
  if (valueOf(flags, {"filetype"}) == "null" || specimen.fault.verdict == Verdict::Miscompile)
    flags = without(flags, {"filetype"});
  Words ours = without(job.options, {"memory-limit", "remarks"});
  for (const trace::RuleFile& rules : job.bankRules)
    ours.push_back("--bank-rules=" + rules.path);
  const auto isOurs = [](const trace::Step& step) { return traits::ours.has(step.pass); };
  Words words{job.tool};
  if (!ours.empty() || any_of(specimen.trace.steps(), isOurs))
    words.insert(words.begin(), "irstep-cli");
  append_range(words, flags);
  append_range(words, ours);
  if (job.tool == "opt") {
    append_values(words, "-S", "%s");
    return words;
  }
  if (specimen.fault.verdict == Verdict::Invalid && specimen.isInMachineCode() &&
      !valueOf(flags, {"verify-machineinstrs"}))
    words.emplace_back("-verify-machineinstrs");
  if (isMir(specimen) != testName.ends_with_insensitive(".mir"))
    words.emplace_back(isMir(specimen) ? "-x=mir" : "-x=ir");
  append_values(words, "%s", "-o", "-");
  return words;
}

/// The lines of IR that matter, without their indentation. With a name, only that function's.
Words linesIn(StringRef module, const std::string& function = {}) {
  Words lines;
  for (StringRef line : split(module, '\n')) {
    line = line.trim();
    const bool opens = line.starts_with("define ") && (line.contains("@" + function + "(") ||
                                                       line.contains("@\"" + function + "\"("));
    if (function.empty() ? line.starts_with("; ModuleID") || line.starts_with("source_filename")
                         : lines.empty() && !opens)
      continue;
    if (!line.empty())
      lines.push_back(line.str());
    if (!function.empty() && line == "}")
      break;
  }
  return lines;
}

/// The same for MIR or assembly. They follow each other, and none names the input's file. With a
/// name, only that function's, if they can be told.
Words machineLinesIn(StringRef output, const std::string& function) {
  Words lines;
  for (const StringRef line : split(output, '\n')) {
    const StringRef word = getToken(line).first;
    if (word == "source_filename" ||
        (word == ".file" && getToken(getToken(line).second).first.starts_with('"')))
      lines.clear();
    else if (!word.empty())
      lines.push_back(line.trim().str());
  }
  const auto named = find_if(lines, [&](StringRef line) {
    const auto [word, rest] = getToken(line);
    return word == function + ":" || (word == "name:" && rest.trim() == function);
  });
  if (named == lines.end())
    return lines;
  const auto begin = named->starts_with("name:") && function != "name"
                         ? std::find_if(named, lines.end(),
                                        [](StringRef line) { return line.starts_with("body:"); })
                         : named;
  return {begin, std::find_if(begin, lines.end(), [](StringRef line) {
            return line == "..." || line.starts_with(".Lfunc_end");
          })};
}

/// A trace has its own numbers for attribute groups and metadata.
std::string withoutNumbers(const Words& lines) {
  std::string text;
  for (const StringRef line : lines)
    for (const char each : line.split("; preds").first.rtrim())
      if (!isDigit(each) || !(text.ends_with('!') || text.ends_with('#')))
        text += each;
  return text;
}

/// FileCheck matches a pattern across lines only through a regular expression.
std::string patternOf(Words lines) {
  for (std::string& line : lines)
    line = join(split(join(split(line, "{{"), "{{[{][{]}}"), "[["), "{{[[][[]}}");
  std::string pattern = join(lines, "{{[[:space:]]+}}");
  // A brace that ends a line would open the expression one place too soon.
  return join(split(pattern, "{{{[[:space:]]+}}"), "{{[{][[:space:]]+}}");
}

std::string fenced(StringRef language, StringRef text) {
  std::string fence = "```";
  while (text.contains(fence))
    fence += '`';
  return fmt::format("{}{}\n{}\n{}\n", fence, language.str(), text.trim('\n').str(), fence);
}

std::string_view verbOf(Verdict verdict) {
  switch (verdict) {
  case Verdict::Miscompile:
    return "miscompiles";
  case Verdict::Invalid:
    return "leaves invalid code in";
  default:
    return verdict == Verdict::Hang ? "hangs on" : "crashes on";
  }
}

class WriteUp {
public:
  WriteUp(const Specimen& specimen, std::string testName, std::optional<trace::Folders> hidden)
      : specimen_(specimen), testName_(std::move(testName)), hidden_(std::move(hidden)),
        code_(shown(codeOf(specimen))), command_(commandOf(specimen, testName_)) {}

  [[nodiscard]] bool hidesCode() const { return code_ != codeOf(specimen_); }
  [[nodiscard]] std::string command() const { return quoteWords(command_); }
  /// Runs the command, and tells whether it shows the fault.
  bool run(double seconds);
  [[nodiscard]] std::string test() const;
  [[nodiscard]] std::string report(bool confirmed) const;

private:
  [[nodiscard]] std::string shown(std::string_view text) const {
    return hidden_ ? trace::withoutSource(text, *hidden_) : std::string(text);
  }
  [[nodiscard]] std::string title() const;
  [[nodiscard]] std::string witness() const;
  [[nodiscard]] std::string recordedResult() const;
  [[nodiscard]] Words wrongLines() const;

  const Specimen& specimen_;
  std::string testName_;
  std::optional<trace::Folders> hidden_;
  std::string code_;
  Words command_;
  std::string output_;
  std::string log_;
};

std::string WriteUp::title() const {
  const std::string function = specimen_.function();
  return fmt::format("{} {} {}", specimen_.isInObject() ? "llc" : specimen_.step().pass,
                     verbOf(specimen_.fault.verdict),
                     function.empty() ? "this module" : "@" + function);
}

std::string WriteUp::witness() const {
  const report::Witness& witness = *specimen_.witness;
  std::string text = fmt::format("Call:   @{}\n", witness.entry);
  for (const report::InputValue& input : witness.inputs)
    text += fmt::format("With:   {} = {}\n", input.name, input.value);
  return text + fmt::format("Before: {}\nAfter:  {}\n{}", witness.before.outcome,
                            witness.after.outcome, witness.summary);
}

std::string WriteUp::recordedResult() const {
  const Fault& fault = specimen_.fault;
  return shown(
      specimen_.trace.snapshot(fault.unit.value_or(trace::UnitId::Globals), fault.step).text());
}

Words WriteUp::wrongLines() const {
  const std::string function = specimen_.function();
  if (specimen_.isInMachineCode() && !output_.empty())
    return machineLinesIn(output_, specimen_.fault.callees.empty() ? function : "");
  // The fault may be in any function that the witness runs.
  if (!output_.empty() && specimen_.witness->entry != function)
    return linesIn(output_);
  const Words lines = linesIn(output_.empty() ? recordedResult() : output_, function);
  // If the function reads as it did, the fault is in its attributes or around it.
  return output_.empty() || (!lines.empty() && lines != linesIn(code_, function))
             ? lines
             : linesIn(output_);
}

bool WriteUp::run(double seconds) {
  const replay::TemporaryFolder folder;
  const std::string input = folder.write("test-" + testName_, code_);
  Words words = command_;
  words.front() = words.front() == "irstep-cli" ? replay::ownProgram() : stockTool(words.front());
  std::ranges::replace(words, std::string("%s"), input);
  const replay::Exit exit = replay::run({.words = words,
                                         .output = folder.write("output", ""),
                                         .errors = folder.write("log", ""),
                                         .directory = specimen_.job.directory,
                                         .environment = {{"LLVM_DISABLE_SYMBOLIZATION", "1"}},
                                         .seconds = seconds});
  if (replay::stopRequested())
    return false;
  const auto read = [&](std::string_view name) {
    return join(split(replay::readFile(folder.path(name)), input), testName_);
  };
  log_ = read("log");
  if (exit.succeeded())
    output_ = read("output");
  const std::string function = specimen_.function();
  switch (specimen_.fault.verdict) {
  case Verdict::Miscompile:
    // A trace does not hold machine code as the tool prints it.
    if (specimen_.isInMachineCode()) {
      replay::Job job = specimen_.job;
      job.flags = without(job.flags, {"filetype"});
      return exit.succeeded() && replay::Replay(job).run({}, folder.path("ours")).succeeded() &&
             machineLinesIn(output_, function) == machineLinesIn(read("ours"), function);
    }
    return exit.succeeded() && withoutNumbers(linesIn(output_, function)) ==
                                   withoutNumbers(linesIn(recordedResult(), function));
  case Verdict::Invalid:
    return !exit.succeeded() && StringRef(log_).contains(headlineOf(specimen_.fault.message));
  case Verdict::Hang:
    return exit.timedOut;
  default:
    return !exit.succeeded() && !exit.timedOut;
  }
}

std::string WriteUp::test() const {
  std::string head = fmt::format("RUN: {} | FileCheck %s\n\nIn LLVM {}, {}.\n", command(),
                                 LLVM_VERSION_STRING, title());
  if (specimen_.fault.verdict == Verdict::Miscompile)
    head += fmt::format("{}\n\nThis rules out only that result.\nCHECK-NOT: {}", witness(),
                        patternOf(wrongLines()));
  else if (const std::string name = specimen_.function(); !name.empty() && all_of(name, isPrint))
    head += "\nCHECK{LITERAL}: " + name;
  else
    head += "\nCHECK: {{.}}";
  std::string text;
  for (const StringRef line : split(head, '\n'))
    text +=
        fmt::format("{}{}{}\n", isMir(specimen_) ? '#' : ';', line.empty() ? "" : " ", line.str());
  return text + '\n' + code_;
}

std::string WriteUp::report(bool confirmed) const {
  Words words = command_;
  std::ranges::replace(words, std::string("%s"), testName_);
  std::string text = fmt::format(
      "# {}\n\nLLVM {}. Found and reduced with irstep. {}\n\n## Command\n\n{}\n## Input\n\n{}\n",
      title(), LLVM_VERSION_STRING,
      confirmed ? "The command below was run, and showed the fault."
                : "The command below has **not** been seen to show the fault.",
      fenced("sh", quoteWords(words)), fenced(isMir(specimen_) ? "yaml" : "llvm", code_));
  if (specimen_.fault.verdict == Verdict::Miscompile) {
    StringRef output = output_;
    while (output.starts_with("; ModuleID") || output.starts_with("source_filename"))
      output = output.split('\n').second;
    if (const std::optional<Culprit> culprit =
            replay::stopRequested() || specimen_.isInObject()
                ? std::nullopt
                : narrow(specimen_.trace, specimen_.job, specimen_.fault, *specimen_.witness);
        culprit && !culprit->by.empty())
      text += fmt::format("## Where\n\nThe code is right on the witness {} rewrite {} of the pass, "
                          "which `{}` makes. A function that was inlined shows as its caller.\n\n",
                          culprit->mayOnlyExpose ? "if the DAG combiner stops before" : "until",
                          culprit->rewrite, culprit->by);
    return text +
           fmt::format("## Wrong output\n\n{}\n## Witness\n\nFrom irstep's interpreter, which "
                       "follows LangRef{}:\n\n{}",
                       fenced("llvm", output.empty() ? recordedResult() : output.str()),
                       specimen_.isInMachineCode() ? ", and a run of the machine code" : "",
                       fenced("", witness()));
  }
  if (specimen_.fault.verdict == Verdict::Hang)
    return text + fmt::format("## What happens\n\nThe pass was still running after {:g} s.\n",
                              specimen_.job.passTimeoutSeconds);
  // The machine verifier prints the whole function ahead of its complaint.
  const std::string printed = shown(confirmed ? log_ : specimen_.fault.message);
  StringRef log = printed;
  if (const std::size_t start = log.find("*** Bad machine code"); start != StringRef::npos)
    log = log.substr(start);
  if (specimen_.fault.verdict == Verdict::Invalid)
    log = log.split("PLEASE submit").first;
  const auto lines = to_vector(split(log, '\n'));
  if (specimen_.fault.verdict == Verdict::Invalid && !specimen_.step().failed)
    text += fmt::format("## Wrong output\n\n{}\n", fenced("llvm", recordedResult()));
  return text + "## What LLVM prints\n\n" +
         fenced("", join(ArrayRef(lines).take_front(mostLogLines), "\n"));
}

} // namespace

void writeUp(const Specimen& specimen, const std::string& testName,
             const std::optional<trace::Folders>& hidden, Reduced& result) {
  WriteUp writer(specimen, testName, hidden);
  const bool hangs = specimen.fault.verdict == Verdict::Hang;
  // The stock tool would read those files, and its messages would quote them in the report.
  const bool includes = !withheldIncludes(specimen.trace).empty();
  if (includes)
    result.notes.emplace_back("The test was not run, as it would read files that its code names.");
  else if (!(hangs && result.stopped))
    result.confirmed =
        writer.run(result.stopped ? secondsWhenStopped : specimen.job.passTimeoutSeconds);
  result.run = writer.command();
  result.testText = writer.test();
  result.reportText = writer.report(result.confirmed);
  if (result.run->starts_with("irstep-cli"))
    result.notes.emplace_back("The fault needs a pass or a flag of irstep, so the test runs that.");
  if (!result.confirmed)
    result.notes.emplace_back("The test's own command has not been seen to show the fault.");
  if (!result.confirmed && writer.hidesCode())
    result.notes.emplace_back("Source text and folders were taken out of the test. If the fault "
                              "needs them, reduce with --with-source.");
}

} // namespace irstep::hunt
