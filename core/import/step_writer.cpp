#include "core/import/step_writer.h"

#include "core/import/text.h"

#include <fmt/core.h>

#include <utility>

namespace irstep::import {

bool StepWriter::countLoops() {
  if (coverage == Coverage::All)
    return false;
  bool mayHaveLostLoop = false;
  for (const trace::UnitId id : encoder_.changedUnits()) {
    Unit& unit = modules_[id];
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
std::string StepWriter::doubtOfCoverage() {
  const bool mayHaveLostLoop = countLoops();
  const auto hasGap = [&](trace::UnitId id) { return modules_[id].hasGap; };
  if (coverage == Coverage::All && std::ranges::none_of(encoder_.changedUnits(), hasGap))
    return "";
  std::string doubt =
      "The log may leave passes out, so another pass may have made some or all of this change.";
  if (coverage == Coverage::Changes && mayHaveLostLoop)
    doubt += " A quiet log never shows a pass that removes a loop, and one may have gone here.";
  return doubt;
}

std::string StepWriter::doubtOfSeam() {
  const auto hasSeam = [&](trace::UnitId id) { return modules_[id].hasSeam; };
  return std::ranges::none_of(encoder_.changedUnits(), hasSeam)
             ? ""
             : "The folder may mix two runs, so the code before and after this step may be from "
               "different ones.";
}

void StepWriter::writeFirst(std::string_view globals, const std::string& after) {
  const std::string detail = after.empty() ? "" : "as after " + after;
  if (hasStarted())
    return writeChanges(firstDumpPass, detail);
  trace::writeCommand(sink_, {.origin = trace::Origin::Log});
  trace::writeInput(sink_, {.path = path_});
  takeUntil(globals, "target triple = \"");
  encoder_.writeStep({.pass = encoder_.intern("input"),
                      .parameters = encoder_.intern(takeUntil(globals, "\"")),
                      .detail = encoder_.intern(detail)});
  ++steps_;
}

void StepWriter::write(const Run& run) {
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
void StepWriter::writeChanges(std::string_view pass, const std::string& detail,
                              const std::string& doubt) {
  const std::vector ids(encoder_.changedUnits().begin(), encoder_.changedUnits().end());
  encoder_.writeStep({.pass = encoder_.intern(pass),
                      .detail = encoder_.intern(detail),
                      .scope = trace::Scope::Function,
                      .units = ids,
                      .doubt = encoder_.intern(doubt)});
  ++steps_;
}

void StepWriter::writeLate(const Suspects& suspects) {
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

void StepWriter::writeFailure(const Crash& crash, const std::string& pass) {
  const Unit* unit = modules_.find(crash.function);
  const std::string place = crash.function.empty() ? "" : " in " + crash.function;
  const bool crashed = crash.kind == trace::FailureKind::Crash;
  ending_.exitStatus = 1;
  ending_.error =
      fmt::format("{} {}{}{}", pass.empty() ? "LLVM" : pass, crashed ? "crashed" : "failed", place,
                  crash.cause.empty() ? "." : ": " + crash.cause);
  if (pass.empty())
    ending_.error += crash.cause.empty() ? " The log does not name the pass." : "";
  trace::Step step{.pass = pass.empty() ? std::string_view("unknown") : pass};
  if (unit)
    step.unit = unit->stored.id();
  trace::writeFailure(sink_, step, {crash.kind, ending_.error, crash.message});
  ++steps_;
}

Summary StepWriter::finish(const OtherOutput& other, const std::string& cutOffIn, bool stopped) {
  Summary summary;
  ending_.stopped = stopped;
  if (!cutOffIn.empty() && ending_.error.empty()) {
    ending_.error = "The log ends inside the dump " + cutOffIn + ".";
    ending_.exitStatus = 1;
  }

  if (startsLate)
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
  if (unseenLoops != 0)
    summary.notes.push_back(fmt::format(
        "After {} {} on a loop the log does not show the function. -print-loop-func-scope (LLVM "
        "20 and later) or -print-module-scope does",
        unseenLoops, unseenLoops == 1 ? "step" : "steps"));
  for (const std::string& note : summary.notes)
    ending_.log += "note: " + note + '\n';
  ending_.log += other.text();
  trace::writeEnding(sink_, ending_);
  summary.steps = steps_;
  summary.functions = modules_.functionsInAll();
  summary.error = ending_.error;
  return summary;
}

} // namespace irstep::import
