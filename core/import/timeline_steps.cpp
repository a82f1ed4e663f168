#include "core/import/timeline.h"

#include <fmt/core.h>

#include <utility>

namespace irstep::import {

/// Of the units whose changes wait for their step. Tells whether one may have lost a loop.
bool Timeline::countLoops() {
  if (coverage_ == Coverage::All)
    return false;
  bool mayHaveLostLoop = false;
  for (const trace::UnitId id : encoder_.changedUnits()) {
    Unit& unit = units_[std::size_t(id)];
    const Flow before = std::exchange(unit.flow, unit.stored.code().flow());
    // Unrolling an outer loop copies the inner ones, so the count alone may not show it.
    mayHaveLostLoop |=
        unit.stored.exists() && unit.stored.code().language == trace::Language::Ir &&
        ((before.loops != 0 && before.loops != unit.flow.loops) ||
         (before.loops > 1 && (unit.flow.blocks > before.blocks || unit.stored.isBehind())));
  }
  return mayHaveLostLoop;
}

/// Why a pass without a banner may have made those changes; empty if none can have.
std::string Timeline::doubtOfCoverage() {
  const bool mayHaveLostLoop = countLoops();
  const auto hasGap = [&](trace::UnitId id) { return units_[std::size_t(id)].hasGap; };
  if (coverage_ == Coverage::All && std::ranges::none_of(encoder_.changedUnits(), hasGap))
    return "";
  std::string doubt =
      "The log may leave passes out, so another pass may have made some or all of this change.";
  if (coverage_ == Coverage::Changes && mayHaveLostLoop)
    doubt += " A quiet log never shows a pass that removes a loop, and one may have gone here.";
  return doubt;
}

std::string Timeline::doubtOfSeam() {
  const auto hasSeam = [&](trace::UnitId id) { return units_[std::size_t(id)].hasSeam; };
  return std::ranges::none_of(encoder_.changedUnits(), hasSeam)
             ? ""
             : "The folder may mix two runs, so the code before and after this step may be from "
               "different ones.";
}

void Timeline::write(const Run& run) {
  if (steps_ == 0)
    return; // The log has shown no code yet.
  std::vector<trace::UnitId> ids;
  ids.reserve(run.units.size());
  for (const Unit* unit : run.units)
    ids.push_back(unit->stored.id());
  std::string doubt = encoder_.changedUnits().empty() ? "" : run.doubt;
  if (const std::string more = doubtOfCoverage();
      !more.empty() && !run.isEnclosed && !encoder_.changedUnits().empty())
    doubt += (doubt.empty() ? "" : " ") + more;
  if (const std::string more = doubtOfSeam(); !more.empty())
    doubt += (doubt.empty() ? "" : " ") + more;
  doubted_ += doubt.empty() ? 0 : 1;
  encoder_.writeStep({.pass = encoder_.intern(run.pass),
                      .detail = encoder_.intern(run.detail),
                      .scope = run.scope,
                      .units = ids,
                      .doubt = encoder_.intern(doubt)});
  ++steps_;
}

/// A step that stands for no run, and so concerns only the units that it changes.
void Timeline::writeChanges(std::string_view pass, const std::string& detail,
                            const std::string& doubt) {
  const std::vector ids(encoder_.changedUnits().begin(), encoder_.changedUnits().end());
  encoder_.writeStep({.pass = encoder_.intern(pass),
                      .detail = encoder_.intern(detail),
                      .scope = trace::Scope::Function,
                      .units = ids,
                      .doubt = encoder_.intern(doubt)});
  ++steps_;
}

void Timeline::writeLate(const Suspects& suspects) {
  if (!encoder_.hasChanges())
    return;
  const std::string unseen = doubtOfCoverage();
  if (const std::string seam = doubtOfSeam(); !seam.empty()) {
    writeChanges(unattributedPass, "perhaps from another run", seam);
    ++unattributed_;
    return;
  }
  if (suspects.size() == 1) {
    writeChanges(suspects.front(), "an earlier run, whose result the log shows only here", unseen);
    doubted_ += unseen.empty() ? 0 : 1;
    return;
  }
  const std::string authors = "by " + listOf(suspects, "or");
  writeChanges(
      unattributedPass, authors,
      fmt::format("The log does not tell which pass made this change. It was made {}{}.", authors,
                  unseen.empty() || suspects.empty() ? "" : ", or by one that is left out"));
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
  if (doubted_ != 0)
    summary.notes.push_back(fmt::format(
        "At {} {}, another pass may have made the change or part of it, and the step says so",
        doubted_, doubted_ == 1 ? "step" : "steps"));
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
