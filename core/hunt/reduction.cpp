#include "core/hunt/reduction.h"

#include "core/hunt/flags.h"
#include "core/hunt/inspection.h"
#include "core/text/encoding.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <fmt/format.h>

namespace irstep::hunt {
namespace {

using namespace llvm;

/// Each candidate that hangs costs the whole time limit. So that is short, and a longer one then
/// tells a hang from a pass that was slow.
constexpr double shortestLimit = 0.1;
constexpr double confirmingLimit = 2;
/// A candidate whose loop has lost its exit costs the whole limit too.
constexpr std::uint32_t witnessMilliseconds[] = {60, 200, 700, 2500};

double shortLimitFor(const trace::Trace& trace) {
  double seconds = shortestLimit;
  for (const trace::Step& step : trace.steps())
    seconds = std::max(seconds, 5 * 1e-6 * step.microseconds);
  return seconds;
}

} // namespace

Reduction::Reduction(std::string program, Specimen specimen, const Listener& listener)
    : program_(std::move(program)), best_(std::move(specimen)), listener_(listener),
      probe_{.signature = best_.signature()}, instructionsBefore_(best_.instructions()),
      instructions_(instructionsBefore_) {
  makeText();
  probe_.signature.site.clear(); // A recording may name its frames otherwise than a replay.
  if (best_.fault.verdict == Verdict::Hang)
    best_.job.passTimeoutSeconds = std::max(confirmingLimit, shortLimitFor(best_.trace));
}

void Reduction::tell(const std::string& activity) const {
  listener_.progress({instructionsBefore_ - std::min(instructions_, instructionsBefore_),
                      instructionsBefore_,
                      fmt::format("{}: {} left", activity, counted(instructions_, "instruction"))});
}

bool Reduction::attempt(record::Job job) {
  Probe probe = probe_;
  if (probe.hint.empty() && best_.witness) {
    probe.hint = best_.witness->input;
    probe.hintFunction = best_.function();
  }
  std::optional<Specimen> specimen = reproduce(program_, std::move(job), probe);
  if (!specimen)
    return false;
  best_ = std::move(*specimen);
  instructions_ = best_.instructions();
  return true;
}

void Reduction::findCrashSite() {
  if (best_.fault.verdict != Verdict::Crash)
    return;
  tell("Repeating the crash");
  const auto site = [&] {
    record::Replay replay(program_, best_.job);
    const trace::Trace again = inspect(replay, {.task = Task::Pass}).replay;
    if (!again.failure() || again.steps().back().pass != best_.step().pass)
      throw std::runtime_error("the crash does not happen in a replay. " +
                               noteOnWithheld(best_.job.withheld));
    return again.failure()->kind == trace::FailureKind::Crash
               ? crashSiteIn(again.failure()->message)
               : "";
  };
  // A stack that overflows does so in any of its frames.
  if (const std::string first = site(); !first.empty() && first == site())
    probe_.signature.site = first;
}

void Reduction::makeText() {
  if (best_.job.format != trace::InputFormat::Bitcode) {
    best_.job.input = text::cleanText(best_.job.input) + '\n';
    return;
  }
  LLVMContext context;
  const std::string bitcode = std::exchange(best_.job.input, {});
  Expected<std::unique_ptr<Module>> module = parseBitcodeFile({bitcode, ""}, context);
  if (!module)
    throw std::runtime_error(toString(module.takeError()));
  // With the order of its uses it is the same module, so it needs no trial.
  raw_string_ostream out(best_.job.input);
  (*module)->print(out, nullptr, /*ShouldPreserveUseListOrder=*/true);
  best_.job.format = trace::InputFormat::Ir;
}

void Reduction::extractFunction() {
  if (best_.job.format == trace::InputFormat::Mir || best_.function().empty() ||
      best_.trace.changedUnits(0).size() <= 2)
    return;
  tell("Leaving out other functions");
  const record::TemporaryFolder folder;
  Words words{stockTool("llvm-extract"),    "-S",
              "--func=" + best_.function(), "-o",
              folder.path("out"),           folder.write("in", best_.job.input)};
  for (const bool withCallees : {false, true}) {
    if (withCallees)
      words.emplace_back("--recursive");
    if (!record::run({.words = words}).succeeded())
      return;
    record::Job job = best_.job;
    job.input = record::readFile(folder.path("out"));
    if (attempt(std::move(job)))
      return;
  }
}

record::Exit Reduction::runReducer(double passTimeoutSeconds, std::uint32_t hintMilliseconds) {
  const record::TemporaryFolder folder;
  record::Job job = best_.job;
  const bool isMir = job.format == trace::InputFormat::Mir;
  Probe probe{.tool = job.tool,
              .flags = job.flags,
              .options = job.options,
              .bankRules = job.bankRules,
              .directory = job.directory,
              .isMir = isMir,
              .passTimeoutSeconds = passTimeoutSeconds,
              .signature = probe_.signature,
              .hint = best_.witness ? best_.witness->input : "",
              .hintFunction = best_.function(),
              .hintMilliseconds = hintMilliseconds,
              .instructions = instructions_,
              .bestFile = folder.write("best", job.input)};
  const std::string probeFile = folder.write("probe", encode(probe));
  // With ir-passes it would run the optimizer itself, which may be what crashes or hangs.
  Words words{stockTool("llvm-reduce"),
              "--test=" + program_,
              "--test-arg=reduce",
              "--test-arg=--probe=" + probeFile,
              isMir ? "-x=mir" : "--skip-delta-passes=ir-passes",
              "--skip-verify-interesting-after-counting-chunks",
              "-o=" + folder.path("out"),
              folder.write(isMir ? "in.mir" : "in.ll", job.input)};
  if (isMir)
    words.emplace_back("-simplify-mir");
  for (const std::string_view name : {"mtriple", "mcpu", "mattr"})
    if (const auto value = valueOf(job.flags, {name}))
      words.push_back(fmt::format("-{}={}", name, *value));
  const auto watch = [&] {
    probe = decodeProbe(record::readFile(probeFile));
    instructions_ = probe.instructions;
    tell("Shrinking the input");
  };
  const record::Exit exit =
      record::run({.words = words, .environment = {{"TMPDIR", folder.path("")}}, .watch = watch});
  const bool stopped = record::forgetStop();
  job.input = record::readFile(probe.bestFile);
  probe_.hint = probe.hint;
  probe_.hintFunction = probe.hintFunction;
  const bool kept = job.input == best_.job.input || attempt(std::move(job));
  probe_.hint.clear();
  instructions_ = best_.instructions();
  if (stopped)
    throw record::Stopped();
  return {exit.status, !kept};
}

bool Reduction::shrinkInput() {
  const double limit = best_.job.passTimeoutSeconds;
  // llvm-reduce fails at once if the witness itself needs longer.
  for (const std::uint32_t milliseconds : witnessMilliseconds)
    if (best_.witness && runReducer(limit, milliseconds).succeeded())
      return true;
  double seconds = best_.fault.verdict == Verdict::Hang ? shortLimitFor(best_.trace) : limit;
  while (true) {
    const record::Exit exit = runReducer(seconds, 0);
    if (!exit.timedOut || seconds >= limit)
      return exit.succeeded();
    seconds = std::min(5 * seconds, limit);
  }
}

} // namespace irstep::hunt
