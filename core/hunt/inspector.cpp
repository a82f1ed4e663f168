#include "core/hunt/inspector.h"

#include "core/check/step_checker.h"
#include "core/hunt/protocol.h"
#include "core/record/process/subprocess.h"
#include "core/record/recorder.h"
#include "core/trace/edits.h"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/IR/Verifier.h>

#include <sys/time.h>

#include <fstream>

namespace irstep::hunt {
namespace {

using namespace llvm;
using trace::Language;
using trace::UnitId;

constexpr std::size_t longestMessage = 4000;

/// Each gives the verifier's complaint, or nothing.
std::string complaintAbout(const Function& function) {
  std::string text;
  raw_string_ostream out(text);
  return verifyFunction(function, &out) ? text : "";
}

std::string complaintAbout(const Module& module) {
  std::string text;
  raw_string_ostream out(text);
  return verifyModule(module, &out) ? text : "";
}

/// Through `pass`, the verifier also checks the liveness that the pipeline has computed.
std::string complaintAbout(const MachineFunction& code, Pass* pass) {
  std::string text;
  raw_string_ostream out(text);
  if (code.getProperties().hasFailsVerification() || code.verify(pass, nullptr, &out, false))
    return {};
  // The verifier prints the whole function first.
  return text.substr(std::min(text.find("*** Bad machine code"), text.size() - 1));
}

/// 0 lifts the limit.
void limitCpuTime(std::uint32_t milliseconds) {
  const itimerval timer{.it_value = {milliseconds / 1000, milliseconds % 1000 * 1000}};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

/// The checker knows by a stock pass's name what the target lets it do, such as read a whole word.
StringRef stockNameOf(StringRef pass) {
  return pass == "irstep-widen-constant-loads" ? "amdgpu-codegenprepare" : pass;
}

/// Counts the passes that ask whether they may run, and lets LLVM's own gate answer.
struct CountingGate : OptPassGate {
  [[nodiscard]] bool isEnabled() const override { return true; }
  [[nodiscard]] bool shouldRunPass(StringRef pass, StringRef unit) const override {
    const bool runs = getGlobalPassGate().shouldRunPass(pass, unit);
    count += runs ? 1 : 0;
    return runs;
  }
  mutable std::uint32_t count = 0;
};

class StepInspector {
public:
  StepInspector(Request request, record::Recorder& recorder)
      : request_(std::move(request)), recorder_(recorder),
        events_(request_.eventFile, std::ios::app) {}

  void inspect(const record::PassRun& run, std::span<const UnitId> units);

private:
  /// What a step changed.
  struct Changes {
    SmallVector<Function*> ir;
    SmallVector<Function*> machineCode;
    SmallVector<UnitId> assembly;
    SmallVector<UnitId> others;
  };

  [[nodiscard]] bool isWanted(std::optional<UnitId> unit) const {
    return !request_.unit || request_.unit == unit;
  }
  [[nodiscard]] bool isWanted(const Function& function) const {
    return isWanted(recorder_.unitOf(function));
  }
  Function* functionOf(UnitId unit);
  Changes sortChanges(std::span<const UnitId> units);
  void begin();
  void followSelection(const record::PassRun& run, const Changes& changes);
  void verifyIr(const record::PassRun& run, const Changes& changes);
  void verifyMachineCode(const record::PassRun& run, const Changes& changes);
  void interpret(const record::PassRun& run, const Changes& changes);
  Expected<std::vector<check::Finding>> search(const check::Change& change, StringRef only);
  Expected<std::vector<check::Finding>> show(const check::Change& change, StringRef function);
  void addRow(UnitId unit, Status status, std::string obstacle, std::uint32_t inputs = 0);
  void blame(Verdict verdict, std::optional<UnitId> unit, StringRef message);
  void send();

  Request request_;
  record::Recorder& recorder_;
  std::ofstream events_;
  Event event_;
  CountingGate gate_;
  DenseMap<UnitId, WeakVH> functions_;
  std::optional<check::StepChecker> checker_;
  /// A checker judges each change once, so this one runs a step that the other also searches.
  std::optional<check::StepChecker> spareChecker_;
  DenseSet<UnitId> lowered_;
  /// The functions between SelectionDAG and `finalize-isel`, where LLVM allows invalid code. For
  /// each, the first step after which the verifier made each complaint.
  DenseMap<UnitId, StringMap<trace::StepNumber>> selecting_;
};

Function* StepInspector::functionOf(UnitId unit) {
  const auto known = [&] {
    auto* function = dyn_cast_or_null<Function>(functions_.lookup(unit));
    return function && recorder_.unitOf(*function) == unit ? function : nullptr;
  };
  if (unit != UnitId::Globals && !known())
    for (Function& function : recorder_.module())
      if (const auto its = recorder_.unitOf(function))
        functions_[*its] = &function;
  return known();
}

StepInspector::Changes StepInspector::sortChanges(std::span<const UnitId> units) {
  Changes changes;
  for (const UnitId unit : SetVector<UnitId>(units.begin(), units.end())) {
    Function* function = functionOf(unit);
    const Language language = function ? recorder_.languageOf(*function) : Language::Ir;
    if (language == Language::Assembly)
      changes.assembly.push_back(unit);
    else if (language == Language::Mir)
      changes.machineCode.push_back(function);
    // The inliner leaves a dead function's shell behind, which the recorder no longer lists.
    else if (function && !recorder_.ir().bodyOf(*function)->items.empty())
      changes.ir.push_back(function);
    else
      changes.others.push_back(unit);
  }
  return changes;
}

void StepInspector::addRow(UnitId unit, Status status, std::string obstacle, std::uint32_t inputs) {
  if (isWanted(unit))
    event_.rows.push_back({event_.step, unit, status, inputs, std::move(obstacle)});
}

void StepInspector::blame(Verdict verdict, std::optional<UnitId> unit, StringRef message) {
  if (event_.fault || (message.empty() && verdict != Verdict::Miscompile))
    return;
  event_.fault = {verdict, event_.step, unit, message.take_front(longestMessage).trim().str()};
}

void StepInspector::begin() {
  Module& module = recorder_.module();
  if (request_.verifyStart) {
    if (!request_.unit)
      blame(Verdict::Unchecked, std::nullopt, complaintAbout(module));
    for (Function& function : module) {
      const std::optional<UnitId> unit = recorder_.unitOf(function);
      if (!unit || !isWanted(unit) || selecting_.contains(*unit))
        continue;
      const MachineFunction* code = recorder_.machineCodeOf(function);
      if (code && recorder_.languageOf(function) == Language::Mir)
        blame(Verdict::Unchecked, unit, complaintAbout(*code, nullptr));
      else if (request_.unit)
        blame(Verdict::Unchecked, unit, complaintAbout(function));
    }
  }
  if (event_.fault || request_.task == Task::Verify)
    return;
  const check::Settings settings{.inputs = request_.inputs,
                                 .expectedSteps = request_.expectedSteps,
                                 .effort = request_.effort};
  checker_.emplace(module, settings);
  if (request_.task == Task::Show ? request_.inputs.size() != 1 : !request_.hint.empty())
    spareChecker_.emplace(module, settings);
}

void StepInspector::followSelection(const record::PassRun& run, const Changes& changes) {
  for (Function* function : changes.machineCode) {
    const UnitId unit = *recorder_.unitOf(*function);
    const bool isNew = lowered_.insert(unit).second;
    if ((isNew && run.pass != "irtranslator") || run.pass == "reset-machine-function")
      selecting_.try_emplace(unit);
  }
}

void StepInspector::verifyIr(const record::PassRun& run, const Changes& changes) {
  for (const Function* function : changes.ir)
    if (isWanted(*function))
      blame(Verdict::Invalid, recorder_.unitOf(*function), complaintAbout(*function));
  const bool mayBreakGlobals = run.scope == trace::Scope::Module && lowered_.empty() &&
                               !(changes.ir.empty() && changes.others.empty());
  if (mayBreakGlobals && !request_.unit && !event_.fault)
    blame(Verdict::Invalid, std::nullopt, complaintAbout(recorder_.module()));
}

void StepInspector::verifyMachineCode(const record::PassRun& run, const Changes& changes) {
  const bool endsSelection = run.pass == "finalize-isel";
  for (Function* function : endsSelection ? ArrayRef(run.functions) : changes.machineCode) {
    const std::optional<UnitId> unit = recorder_.unitOf(*function);
    const MachineFunction* code = recorder_.machineCodeOf(*function);
    if (!code || !unit || !isWanted(unit))
      continue;
    const std::string complaint = complaintAbout(*code, run.legacyPass);
    trace::StepNumber since = event_.step;
    if (const auto found = selecting_.find(*unit); found != selecting_.end()) {
      StringMap<trace::StepNumber> complaints;
      for (const StringRef each : split(complaint, "\n\n"))
        complaints[each.trim()] = found->second.try_emplace(each.trim(), since).first->second;
      since = complaints[StringRef(complaint).split("\n\n").first.trim()];
      found->second = std::move(complaints);
      if (!endsSelection) {
        addRow(*unit, Status::Unchecked, "instruction selection is under way");
        continue;
      }
    }
    blame(Verdict::Invalid, unit, complaint);
    if (!complaint.empty())
      event_.fault->step = since;
    else if (is_contained(changes.machineCode, function))
      addRow(*unit, Status::Verified, "machine code is verified, not run");
  }
}

Expected<std::vector<check::Finding>> StepInspector::search(const check::Change& change,
                                                            StringRef only) {
  const auto isHinted = [&](const Function* each) {
    return each->getName() == request_.hintFunction;
  };
  if (!request_.hint.empty() && any_of(change.functions, isHinted)) {
    limitCpuTime(request_.hintMilliseconds);
    Expected<check::Finding> finding =
        spareChecker_->run(change, request_.hintFunction, request_.hint);
    limitCpuTime(0);
    if (finding && finding->witness->relation == check::Relation::Differs)
      return std::vector{*finding};
    consumeError(finding.takeError());
  }
  if (spareChecker_)
    spareChecker_->accept(change);
  return checker_->check(change, only);
}

Expected<std::vector<check::Finding>> StepInspector::show(const check::Change& change,
                                                          StringRef function) {
  std::uint32_t compared = 0;
  if (spareChecker_) {
    Expected<std::vector<check::Finding>> findings = checker_->check(change, function);
    if (!findings || any_of(*findings, [](const auto& each) { return each.witness.has_value(); }))
      return findings;
    for (const check::Finding& finding : *findings)
      compared += finding.inputsCompared;
  }
  Expected<check::Finding> finding =
      (spareChecker_ ? spareChecker_ : checker_)
          ->run(change, function, request_.inputs.empty() ? "" : request_.inputs[0]);
  if (!finding)
    return finding.takeError();
  finding->inputsCompared = std::max(finding->inputsCompared, compared);
  return std::vector{*finding};
}

void StepInspector::interpret(const record::PassRun& run, const Changes& changes) {
  const Function* only = request_.unit ? functionOf(*request_.unit) : nullptr;
  const bool shows =
      request_.task == Task::Show && only && recorder_.languageOf(*only) == Language::Ir;
  if (!checker_ || (changes.ir.empty() && changes.others.empty() && !shows))
    return;
  const check::Change change{.functions = changes.ir,
                             .globals = !changes.others.empty(),
                             .interprocedural = run.scope <= trace::Scope::CallGraphScc,
                             .pass = stockNameOf(run.pass)};
  const bool isOtherPass = !request_.onlyPass.empty() && run.pass != request_.onlyPass;
  const bool isEdit = run.pass == StringRef(trace::editName);
  if (!shows && (isOtherPass || isEdit || (request_.unit && !is_contained(changes.ir, only)))) {
    checker_->accept(change);
    if (spareChecker_)
      spareChecker_->accept(change);
    if (isEdit)
      for (const Function* function : changes.ir)
        addRow(*recorder_.unitOf(*function), Status::Verified, "an edit may change the meaning");
    return;
  }
  const StringRef name = only ? only->getName() : "";
  Expected<std::vector<check::Finding>> findings =
      shows ? show(change, name) : search(change, name);
  if (!findings) {
    event_.error = toString(findings.takeError());
    return;
  }
  for (check::Finding& finding : *findings) {
    const Function* function = only ? only : recorder_.module().getFunction(finding.function);
    if (!function && changes.ir.size() == 1)
      function = changes.ir.front();
    const std::optional<UnitId> unit = function ? recorder_.unitOf(*function) : std::nullopt;
    const bool differs = finding.witness && finding.witness->relation == check::Relation::Differs;
    if (!event_.fault && (differs || shows))
      event_.witness = std::move(finding.witness);
    if (differs)
      blame(Verdict::Miscompile, unit, "");
    const bool ran = finding.inputsCompared != 0;
    addRow(unit.value_or(UnitId::Globals),
           differs ? Status::Fault
           : ran   ? Status::Ran
                   : Status::Unchecked,
           differs || ran ? "" : finding.obstacle, finding.inputsCompared);
  }
}

void StepInspector::send() {
  const bool isLast = event_.step >= request_.last || event_.fault || !event_.error.empty();
  if (isLast && !request_.irFile.empty()) {
    std::string text;
    raw_string_ostream(text) << recorder_.module();
    record::writeFile(request_.irFile, text);
  }
  events_ << encode(event_) << std::flush;
  if (isLast)
    std::_Exit(0); // A pass manager cannot be left halfway.
}

void StepInspector::inspect(const record::PassRun& run, std::span<const UnitId> units) {
  event_ = {.step = recorder_.lastStep(), .optionalRuns = std::exchange(gate_.count, 0)};
  if (event_.step == 0) {
    if (request_.task == Task::ListOptional)
      recorder_.module().getContext().setOptPassGate(gate_);
    for (const Function& function : recorder_.module())
      if (recorder_.languageOf(function) == Language::Mir)
        lowered_.insert(*recorder_.unitOf(function));
  }
  const bool judges = request_.task <= Task::Verify;
  const bool endsSelection = run.pass == "finalize-isel";
  const Changes changes = judges ? sortChanges(units) : Changes();
  followSelection(run, changes);
  if (judges && event_.step >= request_.first) {
    verifyIr(run, changes);
    verifyMachineCode(run, changes);
    if (!event_.fault)
      interpret(run, changes);
    for (const UnitId unit : changes.assembly)
      addRow(unit, Status::Unchecked, "assembly is not run");
  }
  if (endsSelection)
    for (const Function* function : run.functions)
      selecting_.erase(recorder_.unitOf(*function).value_or(UnitId::Globals));
  const bool begins = judges && event_.step + 1 == request_.first;
  if (begins)
    begin();
  if (begins || endsSelection || (judges && !units.empty()) || event_.optionalRuns != 0 ||
      event_.step >= request_.last)
    send();
}

} // namespace

record::Inspector makeInspector(const std::string& file, record::Recorder& recorder) {
  // It is never destroyed: the context of its checker's copy goes first.
  static StepInspector* inspector = nullptr;
  inspector = new StepInspector(decodeRequest(record::readFile(file)), recorder);
  return std::bind_front(&StepInspector::inspect, inspector);
}

} // namespace irstep::hunt
