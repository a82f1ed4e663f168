#include "core/import/timeline.h"

#include <fmt/core.h>

namespace irstep::import {

void Timeline::write(const Run& run) {
  if (steps_ == 0)
    return; // The log has shown no code yet.
  std::vector<trace::UnitId> ids;
  ids.reserve(run.units.size());
  for (const Unit* unit : run.units)
    ids.push_back(unit->stored.id());
  encoder_.writeStep({.pass = encoder_.intern(run.pass),
                      .detail = encoder_.intern(run.detail),
                      .scope = run.scope,
                      .units = ids});
  ++steps_;
}

/// A step that stands for no run, and so concerns only the units that it changes.
void Timeline::writeChanges(std::string_view pass, const std::string& detail) {
  const std::vector ids(encoder_.changedUnits().begin(), encoder_.changedUnits().end());
  encoder_.writeStep({.pass = encoder_.intern(pass),
                      .detail = encoder_.intern(detail),
                      .scope = trace::Scope::Function,
                      .units = ids});
  ++steps_;
}

void Timeline::writeLate(const Suspects& suspects) {
  if (!encoder_.hasChanges())
    return;
  if (suspects.size() == 1) {
    writeChanges(suspects.front(), "an earlier run, whose result the log shows only here");
    return;
  }
  writeChanges(unattributedPass, "by " + listOf(suspects, "or"));
  ++unattributed_;
}

void Timeline::writeFailure(const Crash& crash, trace::Ending& ending) {
  std::string pass = crash.pass;
  if (crash.isDescription && !pass.empty())
    pass = nameOf({.pass = pass, .legacy = true});
  const Unit* unit = find(crash.function);
  // The last pass to be announced may have finished, so only the stack dump can name the pass.
  if (running_ && running_->pass != pass)
    write(*running_);
  const std::string place = crash.function.empty() ? "" : " in " + crash.function;
  const bool crashed = crash.kind == trace::FailureKind::Crash;
  ending.exitStatus = 1;
  ending.error =
      fmt::format("{} {}{}{}", pass.empty() ? "LLVM" : pass, crashed ? "crashed" : "failed", place,
                  crash.cause.empty() ? "." : ": " + crash.cause);
  if (pass.empty())
    ending.error += crash.cause.empty() ? " The log does not name the pass." : "";
  trace::Step step{.pass = pass.empty() ? std::string_view("unknown") : pass};
  if (unit)
    step.unit = unit->stored.id();
  trace::writeFailure(sink_, step, {crash.kind, ending.error, crash.message});
  ++steps_;
}

Summary Timeline::finish(const OtherOutput& other, bool stopped) {
  if (steps_ == 0 && !stopped)
    throw trace::Error(cutOffIn_.empty()
                           ? "it has banners, but no dump of a whole function or module"
                           : "it ends inside its first dump");
  if (steps_ == 0)
    start({});
  Summary summary;
  trace::Ending ending{.stopped = stopped};
  if (other.crash() && !stopped) {
    writeFailure(*other.crash(), ending);
  } else if (running_) {
    running_->detail = "the log does not show its result";
    write(*running_);
  }
  if (!cutOffIn_.empty() && ending.error.empty()) {
    ending.error = "The log ends inside the dump " + cutOffIn_ + ".";
    ending.exitStatus = 1;
  }

  if (startsLate_)
    summary.notes.emplace_back("Some code is first shown after a pass, so that pass's change is "
                               "unknown. -print-changed and -print-before-all show the input");
  if (unattributed_ != 0)
    summary.notes.push_back(
        fmt::format("{} {} '{}': the log does not tell which pass made the change", unattributed_,
                    unattributed_ == 1 ? "step is" : "steps are", unattributedPass));
  if (unseenLoops_ != 0)
    summary.notes.push_back(fmt::format(
        "After {} {} on a loop the log does not show the function. -print-loop-func-scope (LLVM "
        "20 and later) or -print-module-scope does",
        unseenLoops_, unseenLoops_ == 1 ? "step" : "steps"));
  for (const std::string& note : summary.notes)
    ending.log += "note: " + note + '\n';
  ending.log += other.text();
  trace::writeEnding(sink_, ending);
  summary.steps = steps_;
  summary.functions = units_.size() - modules_.size();
  summary.error = ending.error;
  return summary;
}

} // namespace irstep::import
