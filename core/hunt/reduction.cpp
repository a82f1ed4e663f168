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

Reduction::Reduction(Specimen specimen, const Watcher& watcher)
    : best_(std::move(specimen)), watcher_(watcher), probe_{.signature = best_.signature()},
      instructionsBefore_(best_.instructions()), instructions_(instructionsBefore_) {
  makeText();
  probe_.signature.site.clear(); // A recording may name its frames otherwise than a replay.
  if (best_.fault.verdict == Verdict::Hang)
    best_.job.passTimeoutSeconds = std::max(confirmingLimit, shortLimitFor(best_.trace));
}

void Reduction::tell(const std::string& activity) const {
  watcher_.progress({instructionsBefore_ - std::min(instructions_, instructionsBefore_),
                     instructionsBefore_,
                     fmt::format("{}: {} left", activity, counted(instructions_, "instruction"))});
}

bool Reduction::attempt(replay::Job job) {
  Probe probe = probe_;
  if (probe.hint.empty() && best_.witness) {
    probe.hint = best_.witness->input;
    probe.hintFunction = best_.function();
  }
  std::optional<Specimen> specimen = reproduce(std::move(job), probe);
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
    replay::Replay replay(best_.job);
    const trace::Trace again = irAfter(replay, replay::Extent().last).replay;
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
  const replay::TemporaryFolder folder;
  Words words{stockTool("llvm-extract"),    "-S",
              "--func=" + best_.function(), "-o",
              folder.path("out"),           folder.write("in", best_.job.input)};
  for (const bool withCallees : {false, true}) {
    if (withCallees)
      words.emplace_back("--recursive");
    if (!replay::run({.words = words}).succeeded())
      return;
    replay::Job job = best_.job;
    job.input = replay::readFile(folder.path("out"));
    if (attempt(std::move(job)))
      return;
  }
}

replay::Exit Reduction::runReducer(double passTimeoutSeconds, std::uint32_t hintMilliseconds) {
  const replay::TemporaryFolder folder;
  replay::Job job = best_.job;
  const bool isMir = job.format == trace::InputFormat::Mir;
  Probe probe{.job = job,
              .signature = probe_.signature,
              .hint = best_.witness ? best_.witness->input : "",
              .hintFunction = best_.function(),
              .hintMilliseconds = hintMilliseconds,
              .instructions = instructions_,
              .bestFile = folder.write("best", job.input)};
  probe.job.passTimeoutSeconds = passTimeoutSeconds;
  replay::Channel channel;
  channel.send(probe);
  // With ir-passes it would run the optimizer itself, which may be what crashes or hangs.
  Words words{stockTool("llvm-reduce"),
              "--test=" + replay::ownProgram(),
              "--test-arg=reduce",
              "--test-arg=--probe=" + channel.path(),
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
    if (const std::optional<replay::Json> latest = channel.receiveLatest())
      latest->get_to(probe);
    instructions_ = probe.instructions;
    tell("Shrinking the input");
  };
  const replay::Exit exit =
      replay::run({.words = words, .environment = {{"TMPDIR", folder.path("")}}, .watch = watch});
  const bool stopped = replay::forgetStop();
  job.input = replay::readFile(probe.bestFile);
  probe_.hint = probe.hint;
  probe_.hintFunction = probe.hintFunction;
  const bool kept = job.input == best_.job.input || attempt(std::move(job));
  probe_.hint.clear();
  instructions_ = best_.instructions();
  if (stopped)
    throw replay::Stopped();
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
    const replay::Exit exit = runReducer(seconds, 0);
    if (!exit.timedOut || seconds >= limit)
      return exit.succeeded();
    seconds = std::min(5 * seconds, limit);
  }
}

} // namespace irstep::hunt
