#include "core/hunt/reduction.h"

#include "core/hunt/flags.h"
#include "core/hunt/inspection.h"
#include "core/hunt/pinning.h"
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
/// For any other fault, the limit only ends a candidate on which LLVM hangs. It is so far above
/// what a pass needs that the load of the machine does not decide.
constexpr double guardingFactor = 50;
/// In instructions. A candidate whose loop has lost its exit costs all that its witness may run, so
/// that gets the least of these which shows the fault.
constexpr std::uint64_t witnessFuels[] = {30'001,    100'001,   300'001,
                                          1'000'001, 3'000'001, 30'000'001};

/// One round runs `llvm-reduce` with each of these flags.
Words roundFor(trace::InputFormat format) {
  if (format == trace::InputFormat::Mir)
    return {"-simplify-mir"};
  // With ir-passes it would run the optimizer itself, which may be what crashes or hangs. Its last
  // passes leave dead code.
  return {"--skip-delta-passes=ir-passes,sink-defs-to-uses",
          "--delta-passes=instructions,arguments"};
}

std::string withoutOrderOfUses(StringRef module) {
  std::string text;
  for (const StringRef line : split(module.rtrim(), '\n'))
    if (!line.ltrim().starts_with("uselistorder"))
      text.append(line).push_back('\n');
  return text;
}

double shortLimitFor(const trace::Trace& trace) {
  double seconds = shortestLimit;
  for (const trace::Step& step : trace.steps())
    seconds = std::max(seconds, 5 * 1e-6 * step.microseconds);
  return seconds;
}

} // namespace

Reduction::Reduction(Specimen specimen, unsigned jobs, const Watcher& watcher)
    : best_(std::move(specimen)), watcher_(watcher), reducer_(jobs),
      probe_{.signature = best_.signature(), .hintFuel = *std::rbegin(witnessFuels)},
      instructionsBefore_(best_.instructions()), instructions_(instructionsBefore_) {
  makeText();
  takeHint();
  probe_.signature.site.clear(); // A recording may name its frames otherwise than a replay.
  if (best_.fault.verdict == Verdict::Hang)
    best_.job.passTimeoutSeconds = std::max(confirmingLimit, shortLimitFor(best_.trace));
}

void Reduction::tell(const std::string& activity) const {
  watcher_.progress({instructionsBefore_ - std::min(instructions_, instructionsBefore_),
                     instructionsBefore_,
                     fmt::format("{}: {} left", activity, counted(instructions_, "instruction"))});
}

void Reduction::takeHint() {
  if (!best_.witness)
    return;
  probe_.hint = best_.witness->input;
  probe_.hintFunction = best_.function();
}

bool Reduction::attempt(replay::Job job) {
  std::optional<Specimen> specimen = reproduce(std::move(job), probe_);
  if (!specimen)
    return false;
  best_ = std::move(*specimen);
  instructions_ = best_.instructions();
  takeHint();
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

std::optional<bool> Reduction::runReducer(const std::string& flag, double passTimeoutSeconds) {
  replay::Job job = best_.job;
  job.passTimeoutSeconds = passTimeoutSeconds;
  Probe probe = probe_;
  if (best_.witness && best_.isInMachineCode() && !best_.isInObject())
    probe.step = best_.fault.step;
  Reducer::Round round = reducer_.run(job, probe, flag, [&](std::optional<std::uint32_t> size) {
    instructions_ = std::min(size.value_or(instructions_), instructions_);
    tell("Shrinking the input");
  });
  const bool stopped = replay::forgetStop();
  job = best_.job;
  job.input = std::move(round.input);
  const bool kept = job.input == best_.job.input || attempt(std::move(job));
  instructions_ = best_.instructions();
  if (stopped)
    throw replay::Stopped();
  return kept ? std::optional(round.isWhole) : std::nullopt;
}

void Reduction::pinArguments() {
  if (!best_.witness || best_.job.format != trace::InputFormat::Ir)
    return;
  const Witness witness = *best_.witness;
  for (const report::InputValue& given : witness.inputs)
    for (std::string& pinned : pinArgument(best_.job.input, witness.entry, given)) {
      replay::Job job = best_.job;
      job.input = std::move(pinned);
      if (attempt(std::move(job)))
        break;
    }
}

bool Reduction::shrinkInput() {
  tell("Shrinking the input");
  if (best_.witness)
    for (const std::uint64_t fuel : witnessFuels) {
      probe_.hintFuel = fuel;
      if (attempt(best_.job))
        break;
    }
  const double limit = best_.job.passTimeoutSeconds;
  const bool hangs = best_.fault.verdict == Verdict::Hang;
  double seconds = std::min(shortLimitFor(best_.trace) * (hangs ? 1 : guardingFactor), limit);
  bool isWhole = true;
  // A first round that only simplifies operands may still open the way for a second.
  for (std::uint32_t round = 0, before = 0; round < 2 || instructions_ < before; ++round) {
    before = instructions_;
    for (const std::string& flag : roundFor(best_.job.format)) {
      std::optional<bool> ended = runReducer(flag, seconds);
      while (!ended && hangs && seconds < limit) {
        seconds = std::min(5 * seconds, limit);
        ended = runReducer(flag, seconds);
      }
      isWhole &= ended.value_or(false);
    }
    pinArguments();
  }
  replay::Job job = best_.job;
  job.input = withoutOrderOfUses(job.input);
  if (StringRef(best_.job.input).contains("uselistorder"))
    attempt(std::move(job));
  return isWhole;
}

} // namespace irstep::hunt
