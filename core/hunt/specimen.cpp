#include "core/hunt/specimen.h"

#include "core/hunt/inspection.h"
#include "core/hunt/object_code.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace irstep::hunt {
namespace {

using namespace llvm;

/// Most candidates have no fault and pay for a whole search, so each gets that of a long pipeline.
constexpr std::uint32_t stepsOfEffort = 1000;
/// A long message is cut at a place that depends on the names in it.
constexpr std::size_t longestGist = 80;

Request requestFor(const Probe& probe) {
  const Signature& wanted = probe.signature;
  return {.task = wanted.verdict == Verdict::Miscompile ? Task::Search : Task::Verify,
          .wantsStatedLocality = wanted.verdict == Verdict::Invalid,
          .onlyPass = wanted.pass,
          .hint = probe.hint,
          .hintFunction = probe.hintFunction,
          .hintFuel = probe.hintFuel,
          .expectedSteps = stepsOfEffort};
}

std::optional<Fault> firstFaultOf(const Inspection& inspection) {
  const std::optional<Event>& event = inspection.event;
  return event && event->fault ? event->fault : recordedFault(inspection.replay);
}

/// Machine code is wrong only if it stays so to the end. But most candidates are right after the
/// guilty step, and need not go through the rest of the back end. One with fewer functions has
/// another step at that number, and is not ruled out.
bool isRuledOutEarly(replay::Replay& replay, const Probe& probe) {
  Request request = requestFor(probe);
  request.takesLastForFinal = true;
  const Inspection inspection = inspect(replay, {probe.step}, request);
  if (const std::optional<Fault> fault = firstFaultOf(inspection))
    return fault->verdict != Verdict::Miscompile;
  const trace::Trace& trace = inspection.replay;
  if (probe.step >= trace.steps().size())
    return false;
  const trace::Step& step = trace.steps()[probe.step];
  return step.pass == probe.signature.pass && step.unit &&
         trace.unit(*step.unit).name == probe.hintFunction;
}

} // namespace

std::string gistOf(std::string_view message) {
  static const Regex varying(R"([%@$]("[^"]*"|[-A-Za-z0-9_.]+)|0x[0-9a-f]+|[0-9]+|)"
                             R"(\(?[iI]n function:? [^ ]+|[^A-Za-z])");
  std::string gist;
  SmallVector<StringRef> parts;
  StringRef rest = message;
  for (; varying.match(rest, &parts); rest = rest.substr(parts[0].end() - rest.begin())) {
    gist.append(rest.begin(), parts[0].begin());
    // An intrinsic tells one missing rule or pattern from another.
    if (parts[0].drop_front().starts_with("llvm."))
      gist += parts[0];
  }
  return (gist + rest.str()).substr(0, longestGist);
}

std::string crashSiteIn(std::string_view log) {
  static const Regex frame("^[0-9]+ +([^ ]+) +0x[0-9a-f]*([0-9a-f]{3})( |$)");
  bool pastHandler = false;
  for (const StringRef line : split(log, '\n')) {
    SmallVector<StringRef> parts;
    if (!frame.match(line, &parts))
      continue;
    if (parts[1].starts_with("libc."))
      pastHandler = true;
    else if (pastHandler)
      return (parts[1] + "+" + parts[2]).str();
  }
  return {};
}

std::string Specimen::function() const {
  return fault.unit && fault.unit != trace::UnitId::Globals ? trace.unit(*fault.unit).name : "";
}

bool Specimen::isInMachineCode() const {
  const trace::Revision* revision =
      fault.unit ? trace.revisionAt(*fault.unit, fault.step) : nullptr;
  return revision ? revision->language != trace::Language::Ir
                  : job.format == trace::InputFormat::Mir;
}

bool Specimen::isInObject() const {
  return fault.verdict == Verdict::Miscompile && fault.unit &&
         (printingOf(trace, *fault.unit) == fault.step || runsLoneCpuPass(trace));
}

std::uint32_t Specimen::instructions() const {
  std::uint32_t count = 0;
  for (const trace::UnitId unit : trace.changedUnits(0))
    count += std::ranges::count(trace.snapshot(unit, 0).items, trace::ItemKind::Instruction,
                                &trace::Item::kind);
  return count;
}

Signature Specimen::signature() const {
  Signature signature{fault.verdict, std::string(step().pass)};
  if (fault.verdict == Verdict::Miscompile) {
    signature.kind = witness->kind;
    signature.inObject = isInObject();
  } else if (!step().failed) {
    signature.kind = gistOf(headlineOf(fault.message));
  } else {
    const trace::Failure& failure = *trace.failure();
    signature.kind = std::string(nameOf(failure.kind)) + ' ' +
                     gistOf(StringRef(failure.summary).split(": ").second);
    if (failure.kind == trace::FailureKind::Crash)
      signature.site = crashSiteIn(failure.message);
  }
  return signature;
}

std::optional<Specimen> reproduce(replay::Job job, const Probe& probe) {
  const Signature& wanted = probe.signature;
  replay::Replay replay(job);
  if (probe.step != 0 && isRuledOutEarly(replay, probe))
    return std::nullopt;
  replay::Extent extent;
  // Machine code that is never printed is judged at the last step, which has to be known ahead.
  if (wanted.verdict == Verdict::Miscompile && job.format == trace::InputFormat::Mir &&
      !wanted.inObject)
    extent.last = lastFinishedStep(
        inspect(replay, {}, {.task = Task::Verify, .first = extent.last, .verifyStart = false})
            .replay);
  Request request = requestFor(probe);
  std::optional<ObjectCode> object;
  if (wanted.inObject)
    request.object = object.emplace(job).path();
  Inspection inspection = inspect(replay, extent, request);
  const std::optional<Event>& event = inspection.event;
  const std::optional<Fault> fault = firstFaultOf(inspection);
  if (!fault || fault->verdict != wanted.verdict)
    return std::nullopt;
  Specimen specimen{std::move(job), std::move(inspection.replay), *fault,
                    event ? event->witness : std::nullopt};
  const Signature found = specimen.signature();
  if (found.pass != wanted.pass || found.kind != wanted.kind ||
      (!wanted.site.empty() && found.site != wanted.site))
    return std::nullopt;
  return specimen;
}

} // namespace irstep::hunt
