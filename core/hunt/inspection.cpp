#include "core/hunt/inspection.h"

#include "core/text/pass_traits.h"

#include <fmt/format.h>

#include <fstream>

namespace irstep::hunt {
namespace {

/// Shells report a signal as this and its number.
constexpr int signalled = 128;

bool diedOutsideAnyPass(const trace::Trace& trace) {
  const std::optional<trace::Ending>& ending = trace.ending();
  return !trace.steps().empty() && !trace.failure() && ending && !ending->stopped &&
         ending->exitStatus >= signalled;
}

} // namespace

std::optional<trace::StepNumber> Inspection::checkerCrash() const {
  if (!diedOutsideAnyPass(replay) || (event && event->step == lastFinishedStep(replay)))
    return std::nullopt;
  return lastFinishedStep(replay);
}

Inspection inspect(record::Replay& replay, Request request,
                   const std::function<void(const Event&)>& onEvent,
                   std::vector<std::string> flags) {
  request.eventFile = replay.folder().write("events", "");
  flags.push_back("--inspection-file=" + replay.folder().write("request", encode(request)));
  Inspection result;
  std::ifstream events(request.eventFile);
  std::string line;
  result.replay = replay.record(std::move(flags), [&] {
    events.clear();
    for (std::string part; std::getline(events, part);) {
      line += part;
      if (events.eof())
        break; // The rest of the line is still to come.
      result.event = decodeEvent(std::exchange(line, {}));
      if (!result.event->error.empty())
        throw std::runtime_error(result.event->error);
      if (onEvent)
        onEvent(*result.event);
    }
  });
  return result;
}

std::string irAfter(record::Replay& replay, trace::StepNumber step) {
  const std::string path = replay.folder().write("module", "");
  inspect(replay, {.task = Task::Pass, .last = step, .irFile = path});
  return record::readFile(path);
}

trace::StepNumber lastFinishedStep(const trace::Trace& trace) {
  const std::size_t count = trace.steps().size();
  return count <= 1 ? 0 : count - (trace.steps().back().failed ? 2 : 1);
}

std::optional<Fault> recordedFault(const trace::Trace& trace) {
  const std::optional<trace::Failure>& failure = trace.failure();
  if (!failure || failure->kind == trace::FailureKind::Refused)
    return std::nullopt;
  const trace::Step& step = trace.steps().back();
  Verdict verdict = failure->kind == trace::FailureKind::Timeout ? Verdict::Hang : Verdict::Crash;
  if (failure->kind == trace::FailureKind::FatalError && traits::verifiers.has(step.pass))
    verdict = Verdict::Invalid;
  return Fault{verdict, trace::StepNumber(trace.steps().size() - 1), step.unit, failure->message};
}

} // namespace irstep::hunt
