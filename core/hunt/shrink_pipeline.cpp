#include "core/hunt/flags.h"
#include "core/hunt/inspection.h"
#include "core/hunt/reduction.h"
#include "core/trace/opt_stage.h"
#include "core/trace/vetting.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <fmt/format.h>

#include <numeric>

namespace irstep::hunt {
namespace {

using namespace llvm;
using replay::Job;

const Names targetFlags{"mtriple", "march", "mcpu", "mattr"};
const Names pipelineFlags{
    "passes",      "p",          "run-pass",      "start-before", "start-after",
    "stop-before", "stop-after", "enable-new-pm", "opt-bisect",   "opt-bisect-limit"};

bool isLevelFlag(const std::string& flag) {
  return trace::isLevel(trace::flagName(flag));
}

/// Without what changes the run at a step of some number.
Job withoutExperiments(Job job) {
  job.options = without(job.options, {"skip", "insert", "stop-at"});
  job.edits.clear();
  return job;
}

/// What the tool writes with these further flags; empty if it fails.
std::string outputOf(const Job& job, const Words& flags) {
  replay::Replay replay(job);
  const std::string path = replay.folder().path("output");
  return replay.run(flags, path).succeeded() ? replay::readFile(path) : "";
}

/// Empty if the command does not name its passes in a list.
std::string pipelineOf(const Reduction& reduction) {
  const Job& job = reduction.best().job;
  Words lists;
  for (const std::string& flag : joinValues(job.flags))
    if (is_contained<StringRef>({"passes", "p", "run-pass"}, trace::flagName(flag)))
      lists.push_back(StringRef(flag).split('=').second.str());
  std::string text = join(lists, ",");
  const auto mentions = [&](StringRef word) { return StringRef(text).contains(word); };
  if (job.tool != "opt" ||
      (none_of(job.flags, isLevelFlag) && none_of(ArrayRef{"default<", "lto<", "link<"}, mentions)))
    return text;
  const Words printing{"-print-pipeline-passes", "-disable-output", "-disable-verify"};
  return StringRef(outputOf(withoutExperiments(job), printing)).trim().str();
}

/// The flags that choose no pass.
Words otherFlagsOf(const Specimen& specimen) {
  Words flags = without(specimen.job.flags, pipelineFlags);
  if (specimen.job.tool == "llc")
    return flags;
  std::erase_if(flags, [&](const std::string& flag) {
    const std::string name = trace::flagName(flag);
    return trace::isLevel(name) ||
           std::ranges::count(specimen.trace.steps(), name, &trace::Step::pass) != 0;
  });
  return flags;
}

Words irSpellings(const Reduction& reduction) {
  const trace::Step& step = reduction.best().step();
  Words passes{std::string(step.pass)};
  if (!step.parameters.empty())
    passes.push_back(fmt::format("{}<{}>", step.pass, step.parameters));
  // A step that did not finish has no parameters in the trace.
  if (const PipelineText pipeline(step.failed ? pipelineOf(reduction) : ""); step.failed)
    for (const std::string& pass : pipeline.passes())
      if (pass.starts_with(passes.front() + '<') && !is_contained(passes, pass))
        passes.push_back(pass);
  Words flags;
  for (const std::string& pass : passes) {
    flags.push_back("-passes=" + pass);
    if (step.scope == trace::Scope::Loop)
      flags.push_back("-passes=loop-mssa(" + pass + ")");
  }
  flags.push_back("-" + passes.front());
  return flags;
}

} // namespace

void chooseHalf(Reduction& reduction) {
  const Job both = reduction.best().job;
  const std::optional<trace::StockPipe> pipe = trace::stockPipeOf(joinValues(both.flags));
  if (!pipe)
    return;
  reduction.tell("Trying opt and llc apart");
  const bool inMachineCode = reduction.best().isInMachineCode();
  Words optFlags = pipe->opt;
  // No level of stock opt has these passes, so they are spelled out.
  if (valueOf(both.flags, {"vectorizers"})) {
    const std::string printed = outputOf(withoutExperiments(both), {"-print-pipeline-passes"});
    optFlags.front() = "-passes=" + StringRef(printed).trim().str();
  }
  for (Job first : {withoutExperiments(both), both}) {
    first.tool = "opt";
    first.flags = optFlags;
    if (!inMachineCode && reduction.attempt(first))
      return;
    Job second = withoutExperiments(both);
    second.flags = pipe->llc;
    second.format = trace::InputFormat::Ir;
    second.input = outputOf(first, {"-S", "-preserve-ll-uselistorder"});
    if (reduction.attempt(second))
      return;
  }
  throw std::runtime_error("neither opt nor llc shows the fault by itself, so no test of one stock "
                           "command can hold it");
}

bool isolatePass(Reduction& reduction) {
  reduction.tell("Trying the pass alone");
  const Specimen& specimen = reduction.best();
  const trace::StepNumber before = specimen.fault.step - 1;
  const std::string pass(specimen.step().pass);
  Job job = withoutExperiments(specimen.job);
  job.options = without(job.options, {"own"});
  Words spellings;
  if (specimen.isInMachineCode()) {
    Job stopping = specimen.job;
    stopping.options = without(stopping.options, {"stop-at"});
    job.input = outputOf(stopping, {fmt::format("--stop-at={}", before), "-simplify-mir"});
    job.format = trace::InputFormat::Mir;
    spellings = {"-run-pass=" + pass, "-passes=" + pass};
  } else {
    replay::Replay replay(specimen.job);
    job.input = irAfter(replay, before).text;
    job.format = trace::InputFormat::Ir;
    job.tool = "opt";
    spellings = irSpellings(reduction);
  }
  const Words all = otherFlagsOf(specimen);
  Words few = all;
  std::erase_if(few,
                [](const auto& flag) { return !is_contained(targetFlags, trace::flagName(flag)); });
  for (const Words& flags : few == all ? std::vector<Words>{few} : std::vector<Words>{few, all})
    for (const std::string& spelling : spellings) {
      job.flags = flags;
      if (job.tool == "opt")
        std::erase_if(job.flags, isLevelFlag);
      job.flags.push_back(spelling);
      if (reduction.attempt(job))
        return true;
    }
  return false;
}

void dropPasses(Reduction& reduction) {
  reduction.tell("Leaving out passes");
  const Job start = reduction.best().job;
  if (start.tool == "llc" && reduction.best().fault.verdict == Verdict::Miscompile) {
    // The test looks at the IR that the pass leaves.
    Job job = start;
    job.flags = without(job.flags, {"stop-before", "stop-after", "filetype"});
    job.flags.push_back(fmt::format("-stop-after={}", reduction.best().step().pass));
    reduction.attempt(job);
    return;
  }
  const PipelineText pipeline(pipelineOf(reduction));
  const std::string flag = valueOf(start.flags, {"run-pass"}) ? "-run-pass=" : "-passes=";
  const Words flags = otherFlagsOf(reduction.best());
  const auto jobWith = [&](std::span<const std::size_t> passes) {
    Job job = withoutExperiments(reduction.best().job);
    job.flags = flags;
    job.flags.push_back(flag + pipeline.keeping(passes));
    return job;
  };
  std::vector<std::size_t> kept(pipeline.passes().size());
  std::iota(kept.begin(), kept.end(), 0);
  for (std::size_t chunk = kept.size() / 2; chunk != 0; chunk /= 2)
    for (std::size_t end = kept.size(); end != 0; end -= std::min(chunk, end)) {
      std::vector<std::size_t> fewer = kept;
      fewer.erase(fewer.begin() + (end - std::min(chunk, end)), fewer.begin() + end);
      reduction.tell(fmt::format("Leaving out passes, of which {} remain", kept.size()));
      if (!fewer.empty() && reduction.attempt(jobWith(fewer)))
        kept = std::move(fewer);
    }
  for (std::span rest(kept); start.tool == "opt" && rest.size() > 1; rest = rest.subspan(1)) {
    const Job first = jobWith(rest.first(1));
    Job job = jobWith(rest.subspan(1));
    job.input = outputOf(first, {"-S"});
    if (!reduction.attempt(job))
      break;
  }
}

void dropFlags(Reduction& reduction) {
  reduction.tell("Leaving out flags");
  const Job& best = reduction.best().job;
  const auto attemptChanged = [&](const std::function<void(Job&)>& change) {
    Job job = best;
    change(job);
    reduction.attempt(std::move(job));
  };
  if (!best.edits.empty())
    attemptChanged([](Job& job) { job.edits.clear(); });
  if (!best.bankRules.empty())
    attemptChanged([](Job& job) { job.bankRules.clear(); });
  for (const std::string& option : Words(best.options))
    if (trace::flagName(option) != "memory-limit")
      attemptChanged([&](Job& job) { std::erase(job.options, option); });
  // Without its target, a test would hold only on some machines.
  for (const std::string& flag :
       without(without(best.flags, pipelineFlags), {"mtriple", "mcpu", "S"}))
    attemptChanged([&](Job& job) {
      job.flags = joinValues(job.flags);
      std::erase(job.flags, flag);
    });
}

} // namespace irstep::hunt
