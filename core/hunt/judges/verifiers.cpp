#include "core/hunt/judges/judge.h"
#include "core/text/pass_traits.h"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/IR/Verifier.h>

namespace irstep::hunt {
namespace {

using namespace llvm;
using trace::Language;
using trace::UnitId;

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

class IrVerifier : public Judge {
public:
  using Judge::Judge;

  void follow(const Changes& changes) override { hasMachineCode_ |= !changes.machineCode.empty(); }

  void begin() override {
    if (!request.verifyStart)
      return;
    const Function* only = hearing.reply.functionOf(onlyUnit);
    if (!onlyUnit)
      hearing.blame(Verdict::Unchecked, std::nullopt, faultOf(recorder.module()));
    else if (only && recorder.languageOf(*only) != Language::Mir)
      hearing.blame(Verdict::Unchecked, onlyUnit, faultOf(*only));
  }

  void judge(const Changes& changes) override {
    follow(changes);
    for (const Function* function : changes.ir)
      if (const auto unit = recorder.unitOf(*function); hearing.verifies(unit, changes))
        hearing.blame(Verdict::Invalid, unit, faultOf(*function));
    const bool mayBreakGlobals = changes.run.scope == trace::Scope::Module && !hasMachineCode_ &&
                                 !(changes.ir.empty() && changes.others.empty());
    if (mayBreakGlobals && !onlyUnit && !hearing.event.fault)
      hearing.blame(Verdict::Invalid, std::nullopt, faultOf(recorder.module()));
  }

private:
  /// The complaint about the code as it would be read back, where there is one.
  template <typename Code>
  std::string faultOf(const Code& code) {
    std::string complaint = complaintAbout(code);
    if (complaint.empty())
      return complaint;
    SmallVector<GlobalValue*> implied;
    for (GlobalValue& global : recorder.module().global_values())
      if (global.isImplicitDSOLocal() && !global.isDSOLocal())
        implied.emplace_back(&global)->setDSOLocal(true);
    const std::string lasting = complaintAbout(code);
    for (GlobalValue* global : implied)
      global->setDSOLocal(false);
    return lasting.empty() && request.wantsStatedLocality ? complaint : lasting;
  }

  bool hasMachineCode_ = false;
};

class MachineVerifier : public Judge {
public:
  using Judge::Judge;

  void follow(const Changes& changes) override {
    enterSelection(changes);
    leaveSelection(changes.run);
  }
  void begin() override;
  void judge(const Changes& changes) override;

private:
  void enterSelection(const Changes& changes);
  void leaveSelection(const record::PassRun& run);

  DenseSet<UnitId> lowered_;
  /// The functions between SelectionDAG and `finalize-isel`, where LLVM allows invalid code. For
  /// each, the first step after which the verifier made each complaint.
  DenseMap<UnitId, StringMap<trace::StepNumber>> selecting_;
};

void MachineVerifier::enterSelection(const Changes& changes) {
  const bool startsValid = hearing.event.step == 0 || traits::lowerValidly.has(changes.run.pass);
  for (const Function* function : changes.machineCode) {
    const UnitId unit = *recorder.unitOf(*function);
    if ((lowered_.insert(unit).second && !startsValid) ||
        traits::restartSelection.has(changes.run.pass))
      selecting_.try_emplace(unit);
  }
}

void MachineVerifier::leaveSelection(const record::PassRun& run) {
  if (traits::endSelection.has(run.pass))
    for (const Function* function : run.functions)
      selecting_.erase(recorder.unitOf(*function).value_or(UnitId::Globals));
}

void MachineVerifier::begin() {
  if (!request.verifyStart)
    return;
  for (Function& function : recorder.module()) {
    const std::optional<UnitId> unit = recorder.unitOf(function);
    if (!unit || !hearing.isWanted(unit) || selecting_.contains(*unit) ||
        recorder.languageOf(function) != Language::Mir)
      continue;
    if (const MachineFunction* code = recorder.machineCodeOf(function))
      hearing.blame(Verdict::Unchecked, unit, complaintAbout(*code, nullptr));
  }
}

void MachineVerifier::judge(const Changes& changes) {
  const record::PassRun& run = changes.run;
  enterSelection(changes);
  const bool endsSelection = traits::endSelection.has(run.pass);
  for (Function* function : endsSelection ? ArrayRef(run.functions) : changes.machineCode) {
    const std::optional<UnitId> unit = recorder.unitOf(*function);
    const MachineFunction* code = recorder.machineCodeOf(*function);
    if (!code || !unit || !hearing.verifies(unit, changes))
      continue;
    const std::string complaint = complaintAbout(*code, run.legacyPass);
    trace::StepNumber since = hearing.event.step;
    if (const auto found = selecting_.find(*unit); found != selecting_.end()) {
      StringMap<trace::StepNumber> complaints;
      for (const StringRef each : split(complaint, "\n\n"))
        complaints[each.trim()] = found->second.try_emplace(each.trim(), since).first->second;
      since = complaints[StringRef(complaint).split("\n\n").first.trim()];
      found->second = std::move(complaints);
      if (!endsSelection) {
        if (!hearing.emulates(*function))
          hearing.addRow(*unit, Status::Unchecked, "instruction selection is under way");
        continue;
      }
    }
    hearing.blame(Verdict::Invalid, unit, complaint);
    if (!complaint.empty())
      hearing.event.fault->step = since;
    else if (is_contained(changes.machineCode, function) && !hearing.emulates(*function))
      hearing.addRow(*unit, Status::Verified, "machine code is verified, not run");
  }
  leaveSelection(run);
  for (const UnitId unit : changes.assembly)
    if (request.object.empty() || unit == UnitId::Globals)
      hearing.addRow(unit, Status::Unchecked, "assembly is not run");
}

} // namespace

std::unique_ptr<Judge> makeIrVerifier(Hearing& hearing) {
  return std::make_unique<IrVerifier>(hearing);
}

std::unique_ptr<Judge> makeMachineVerifier(Hearing& hearing) {
  return std::make_unique<MachineVerifier>(hearing);
}

} // namespace irstep::hunt
