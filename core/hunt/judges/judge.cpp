#include "core/hunt/judges/judge.h"

namespace irstep::hunt {
namespace {

using namespace llvm;
using trace::Language;
using trace::UnitId;

/// In order. None sees a step in which an earlier one found a fault.
constexpr std::array judgeMakers{makeIrVerifier, makeMachineVerifier, makeInterpreter, makeEmulator,
                                 makeObjectRunner};

constexpr std::size_t longestMessage = 4000;

class CheckListener : public replay::Listener<Request> {
public:
  explicit CheckListener(const record::Session& session) : Listener(session) {
    for (const auto make : judgeMakers)
      judges_.push_back(make(hearing_));
  }

private:
  void beforePass(const record::PassRun& run) override {
    for (const auto& judge : judges_)
      judge->prepare(run);
  }
  void hear(const record::PassRun& run, std::span<const UnitId> units) override;
  Changes sortChanges(const record::PassRun& run, std::span<const UnitId> units);

  Hearing hearing_{*this, question()};
  std::vector<std::unique_ptr<Judge>> judges_;
};

Changes CheckListener::sortChanges(const record::PassRun& run, std::span<const UnitId> units) {
  Changes changes{run};
  for (const UnitId unit : SetVector<UnitId>(units.begin(), units.end())) {
    Function* function = functionOf(unit);
    const Language language = function ? recorder().languageOf(*function) : Language::Ir;
    if (language == Language::Assembly)
      changes.assembly.push_back(unit);
    else if (language == Language::Mir)
      changes.machineCode.push_back(function);
    // The inliner leaves a dead function's shell behind, which the recorder no longer lists.
    else if (function && !recorder().ir().bodyOf(*function)->items.empty())
      changes.ir.push_back(function);
    else
      changes.others.push_back(unit);
  }
  return changes;
}

void CheckListener::hear(const record::PassRun& run, std::span<const UnitId> units) {
  if (recorder().isFailing())
    return; // The pass gave up halfway, and is about to say so.
  const Event& event = hearing_.event = {.step = recorder().lastStep()};
  if (event.step == 0)
    hearing_.owners = dealUnits(recorder(), question().share);
  const Changes changes = sortChanges(run, units);
  const bool begins = event.step + 1 == question().first;
  for (const auto& judge : judges_) {
    event.step<question().first || event.step> question().last ? judge -> follow(changes)
                                                               : judge->judge(changes);
    if (begins)
      judge->begin();
    if (event.fault)
      break;
  }
  if (begins || !units.empty() || event.fault || isLastStep())
    send(event);
  if (!event.fault)
    return;
  // A back end takes one function after another, so the rest owe nothing to this one's fault.
  const Function* function = functionOf(event.fault->unit);
  const bool isInBackEnd =
      function != nullptr && (recorder().languageOf(*function) != Language::Ir ||
                              (run.legacyPass != nullptr && run.scope >= trace::Scope::Function &&
                               event.fault->verdict == Verdict::Miscompile));
  if (!question().goesOn || event.fault->verdict == Verdict::Unchecked || !isInBackEnd)
    conclude();
  hearing_.abandoned.insert(*event.fault->unit);
}

} // namespace

const replay::Topic checkTopic = replay::topicOf<CheckListener>();

bool Hearing::owns(std::optional<UnitId> unit, unsigned strand) const {
  const auto number = std::size_t(unit.value_or(UnitId::Globals));
  return ((number < owners.size() ? owners[number] : 0) + strand) % request.share.count ==
         request.share.index;
}

bool Hearing::verifies(std::optional<UnitId> unit, const Changes& changes) const {
  return isWanted(unit) && (owns(unit) || changes.ir.size() + changes.machineCode.size() > 1 ||
                            (changes.run.legacyPass != nullptr && !changes.ir.empty()));
}

void Hearing::addRow(UnitId unit, Status status, std::string obstacle, std::uint32_t inputs) {
  if (isWanted(unit) && owns(unit))
    event.rows.push_back({{event.step, unit, status, inputs, std::move(obstacle)}});
}

void Hearing::take(trace::StepNumber step, std::optional<UnitId> unit, report::Finding finding,
                   bool shown, std::uint32_t rank) {
  const report::Relation relation =
      finding.witness ? finding.witness->relation : report::Relation::ProvesNothing;
  Row row{step, unit.value_or(UnitId::Globals), Status::Ran, finding.inputsCompared};
  const bool showsInCaller =
      relation == report::Relation::Differs && finding.witness->entry != finding.function;
  if (showsInCaller)
    row.obstacle = "the fault shows in a caller, and may be in another function that it runs";
  if (relation == report::Relation::Suspect) {
    row.status = Status::Suspect;
    row.obstacle = finding.witness->doubt;
    if (!std::exchange(sentSuspicion, true))
      event.suspicion = {step, unit, std::move(*finding.witness), rank};
  } else if (!event.fault && (relation == report::Relation::Differs || shown)) {
    event.witness = std::move(finding.witness);
  }
  if (relation == report::Relation::Differs) {
    row.status = Status::Fault;
    if (!event.fault)
      event.fault = {Verdict::Miscompile, step, unit, "", rank};
  } else if (row.status == Status::Ran && finding.inputsCompared == 0) {
    row.status = Status::Unchecked;
    row.obstacle = std::move(finding.obstacle);
  }
  if (isWanted(row.unit))
    event.rows.push_back({std::move(row), showsInCaller});
}

void Hearing::blame(Verdict verdict, std::optional<UnitId> unit, StringRef message) {
  if (event.fault || message.empty())
    return;
  event.fault = {verdict, event.step, unit, message.take_front(longestMessage).trim().str()};
}

} // namespace irstep::hunt
