#include "core/hunt/inspection.h"

#include "core/replay/listener.h"
#include "core/text/pass_traits.h"

#include <llvm/Support/ScopedPrinter.h>

#include <fmt/ranges.h>

namespace irstep::hunt {
namespace {

/// Shells report a signal as this and its number.
constexpr int signalled = 128;

bool diedOutsideAnyPass(const trace::Trace& trace) {
  const std::optional<trace::Ending>& ending = trace.ending();
  return !trace.steps().empty() && !trace.failure() && ending && !ending->stopped &&
         ending->exitStatus >= signalled;
}

struct ModuleQuestion {
  static constexpr std::string_view topic = "module";
  using Answer = std::string;
};

struct ModuleListener : replay::Listener<ModuleQuestion> {
  using Listener::Listener;

  void hear(const record::PassRun& /*run*/, std::span<const trace::UnitId> /*changed*/) override {
    if (isLastStep())
      send(llvm::to_string(recorder().module()));
  }
};

} // namespace

const replay::Topic moduleTopic = replay::topicOf<ModuleListener>();

std::optional<trace::StepNumber> Inspection::checkerCrash() const {
  if (!diedOutsideAnyPass(replay) || (event && event->step == lastFinishedStep(replay)))
    return std::nullopt;
  return lastFinishedStep(replay);
}

Inspection inspect(replay::Replay& replay, const replay::Extent& extent, const Request& request,
                   const std::function<void(const Event&)>& onEvent) {
  std::optional<Event> last;
  replay::Replayed replayed = replay.ask(extent, request, [&](Event event) {
    if (onEvent)
      onEvent(event);
    last = std::move(event);
  });
  if (!replayed.error.empty())
    throw std::runtime_error(replayed.error);
  return {std::move(replayed.trace), std::move(last)};
}

SavedModule irAfter(replay::Replay& replay, trace::StepNumber step) {
  SavedModule saved;
  saved.replay =
      replay.ask({step}, ModuleQuestion(), [&](std::string text) { saved.text = std::move(text); })
          .trace;
  return saved;
}

std::optional<trace::StepNumber> unrepeatableStep(const trace::Trace& trace,
                                                  const trace::Trace& replay,
                                                  trace::StepNumber last, replay::Job job) {
  // Address randomization moves the heap as a whole, and so keeps the order of its objects.
  static constexpr std::array allocators{"",
                                         "glibc.malloc.tcache_count=7",
                                         "glibc.malloc.tcache_count=0",
                                         "glibc.malloc.mmap_threshold=0",
                                         "glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0",
                                         "glibc.malloc.tcache_count=1",
                                         "glibc.malloc.tcache_count=1000"};
  if (!job.withheld.empty() || trace.command().llvmVersion != replay.command().llvmVersion ||
      !replay::tookSameSteps(trace, replay, last))
    return std::nullopt;
  const trace::StepNumber step = replay::partingOf(trace, replay, last).value_or(0);
  if (step == 0)
    return std::nullopt;
  for (const char* allocator : allocators) {
    job.allocator = allocator;
    replay::Replay again(job);
    const trace::Trace other =
        inspect(again, {step}, {.task = Task::Verify, .first = step + 1, .verifyStart = false})
            .replay;
    if (replay::tookSameSteps(replay, other, step) && replay::partingOf(replay, other, step))
      return step;
  }
  return std::nullopt;
}

std::string noteOnWithheld(std::span<const std::string> flags) {
  if (flags.empty())
    return {};
  return fmt::format("The replay ran without {}. If you trust the trace, add --trust.",
                     fmt::join(flags, " "));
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
