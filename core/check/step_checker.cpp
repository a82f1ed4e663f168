#include "core/check/step_checker.h"

#include "core/check/ir/descriptors.h"
#include "core/check/ir/interpreter.h"
#include "core/check/ir/langref.h"
#include "core/check/judge/input_text.h"
#include "core/check/judge/witness.h"
#include "core/text/pair_pass.h"
#include "core/text/pass_traits.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <fmt/format.h>

namespace irstep::check {
namespace {

// Effort, in instructions run.
constexpr double wholeBudget = 120e6;
constexpr double leastStepBudget = 70e3;
constexpr double mostStepBudget = 16e6;
constexpr std::uint64_t leastFunctionBudget = 70'000;
constexpr std::uint64_t userFuel = 20'000'000;
constexpr std::size_t mostCallers = 8;
/// A search of this length finds for itself most of what earlier ones could leave it.
constexpr double strandBudget = 1e6;
constexpr double mostStrands = 8;

double budgetOfStep(std::uint32_t expectedSteps) {
  return std::clamp(wholeBudget / std::max(expectedSteps, 1U), leastStepBudget, mostStepBudget);
}

bool runsOnBothSides(const Symbol& symbol) {
  return symbol.before && symbol.after && symbol.before->hasBody() && symbol.after->hasBody() &&
         hasSplitFatPointers(*symbol.before->function->getFunctionType(),
                             *symbol.after->function->getFunctionType());
}

/// The inliner empties a function that has lost its last caller, and deletes it only later.
bool awaitsDeletion(const llvm::Function& function) {
  return function.isDiscardableIfUnused() && function.hasZeroLiveUses() &&
         llvm::isa<llvm::UnreachableInst>(function.front().front());
}

/// Whether a call or an access may make a promise after the step that it did not make before.
bool mayPromiseMore(const llvm::Function& before, const llvm::Function& after) {
  const auto promiseOf = [](const llvm::Instruction& instruction) -> const void* {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call != nullptr ? call->getAttributes().getRawPointer()
                           : instruction.getMetadata(llvm::LLVMContext::MD_tbaa);
  };
  llvm::SmallPtrSet<const void*, 16> known = {nullptr};
  known.insert_range(llvm::map_range(llvm::instructions(before), promiseOf));
  // A scope promises more as soon as its access is moved.
  return llvm::any_of(llvm::instructions(after), [&](const llvm::Instruction& instruction) {
    return !known.contains(promiseOf(instruction)) ||
           instruction.hasMetadata(llvm::LLVMContext::MD_noalias) ||
           instruction.hasMetadata(llvm::LLVMContext::MD_invariant_load);
  });
}

llvm::Error unfit(llvm::StringRef input, llvm::Error cause) {
  return llvm::createStringError(fmt::format("the input '{}' does not fit: {}", input.str(),
                                             llvm::toString(std::move(cause))));
}

} // namespace

unsigned strandsFor(std::uint32_t expectedSteps) {
  return std::clamp(budgetOfStep(expectedSteps) / strandBudget, 1.0, mostStrands);
}

struct StepChecker::State {
  /// One change of one function.
  struct Turn {
    const Symbol* function = nullptr;
    /// How many came before it, so that no two searches are alike.
    std::uint64_t round = 0;
    unsigned strand = 0;
  };

  State(const llvm::Module& module, Settings settings, Hint hint)
      : settings(std::move(settings)), hint(std::move(hint)), program(module), interpreter(program),
        trial(program, interpreter, interpreter) {}

  void stage(const Change& change);
  /// Whether a difference in the function itself is a fault.
  bool answersForItself(const Symbol& symbol) const {
    return runsOnBothSides(symbol) && !(rules.wholeModule && symbol.before->internal);
  }
  std::vector<const Symbol*> visibleCallers(const Symbol& function) const;
  std::uint64_t budgetFor(std::size_t functions) const;
  llvm::Error validateInputs(llvm::StringRef only);
  /// The user's input, with what it leaves out chosen so that it proves something if it can.
  Input complete(ParsedInput parsed, const Symbol& entry, std::uint64_t fuel = userFuel);
  Turn nextTurn(const Symbol& function) {
    const std::uint64_t round = rounds[&function]++;
    return {&function, round, unsigned(round % strands)};
  }
  std::unique_ptr<Search> search(const Symbol& entry, const Turn& turn, std::uint64_t budget);
  void note(Finding& finding, const Search& search, const Symbol& entry, const Symbol& function);
  /// `functions` share the effort of the step.
  Finding judge(const Turn& turn, std::size_t functions);

  Settings settings;
  Hint hint;
  Program program;
  Interpreter interpreter;
  Trial trial;
  Rules rules;
  unsigned strands = 1;
  bool validated = false;
  std::uint64_t searches = 0;
  /// By the changed function, its strand, and the function that is called.
  llvm::DenseMap<std::tuple<const Symbol*, unsigned, const Symbol*>, std::vector<Input>> corpora;
  llvm::DenseMap<const Symbol*, std::uint64_t> rounds;
};

void StepChecker::State::stage(const Change& change) {
  program.stage(change.functions, change.globals);
  const llvm::StringRef pass = change.pass.split('<').first;
  rules = {.wholeModule = change.interprocedural && !traits::keepContracts.has(pass) &&
                          pass.str() != pairPass};
  for (const Symbol* symbol : program.staged()) {
    rules.ranConstructors |= symbol->name == "llvm.global_ctors";
    if (!symbol->before || !symbol->after || !symbol->before->hasBody() ||
        !symbol->after->hasBody())
      continue;
    const llvm::Function& before = *symbol->before->function;
    const llvm::Function& after = *symbol->after->function;
    rules.auditsResult |= before.getAttributes() != after.getAttributes();
    rules.auditsShortRuns |= mayPromiseMore(before, after);
  }
  // After a fault of the back end, whoever judges the function next has to know of it.
  strands = change.inBackEnd ? 1 : strandsFor(settings.expectedSteps);
  // A GPU divides by long sequences of instructions, which all use their operands several times.
  rules.hasPlainInput = change.inBackEnd && program.isAmdgcn();
  rules.purpose = program.purpose();
  rules.instruments = llvm::StringRef(rules.purpose) == langref::instruments;
  // No target is behind a pair, so none lacks an unwinder.
  rules.dropsHandlers = pass.str() != pairPass && program.dropsHandlers();
  trial.setRules(rules);
}

std::vector<const Symbol*> StepChecker::State::visibleCallers(const Symbol& function) const {
  std::vector<const Symbol*> callers;
  llvm::SetVector<const Symbol*> reached;
  reached.insert(&function);
  for (std::size_t i = 0; i < reached.size() && callers.size() < mostCallers; ++i) {
    if (i != 0 && answersForItself(*reached[i]))
      callers.push_back(reached[i]);
    else
      reached.insert_range(program.referrers(*reached[i]));
  }
  return callers;
}

std::uint64_t StepChecker::State::budgetFor(std::size_t functions) const {
  const double step = budgetOfStep(settings.expectedSteps);
  const double each =
      std::max<double>(step / std::max<std::size_t>(functions, 1), leastFunctionBudget);
  return std::clamp(each * settings.effort, 1.0, 1e15);
}

llvm::Error StepChecker::State::validateInputs(llvm::StringRef only) {
  if (std::exchange(validated, true))
    return llvm::Error::success();
  // An input is for the functions that it fits, and there must be one.
  for (const std::string& text : settings.inputs) {
    std::string complaint = "the module defines no function";
    bool fits = false;
    for (const Symbol& symbol : program.all()) {
      if (fits || !symbol.before || !symbol.before->hasBody())
        continue;
      llvm::Expected<ParsedInput> parsed = parseInput(text, symbol, trial);
      fits = static_cast<bool>(parsed);
      const std::string message = llvm::toString(parsed.takeError());
      if (!fits && (symbol.name == only || !llvm::StringRef(message).contains("has no argument") ||
                    complaint.starts_with("the module")))
        complaint = message;
    }
    if (!fits) {
      validated = false;
      return unfit(text, llvm::createStringError(complaint));
    }
  }
  return llvm::Error::success();
}

Input StepChecker::State::complete(ParsedInput parsed, const Symbol& entry, std::uint64_t fuel) {
  Input input = std::move(parsed.input);
  const std::uint64_t limit = trial.spent() + fuel;
  for (; !parsed.seeded && input.seed < 64 && trial.spent() < limit; ++input.seed) {
    trial.explore(entry, input, fuel);
    if (trial.original().finished() && trial.original().stop.ending != Ending::Unwound)
      return input;
  }
  if (!parsed.seeded)
    input.seed = 0;
  return input;
}

std::unique_ptr<Search> StepChecker::State::search(const Symbol& entry, const Turn& turn,
                                                   std::uint64_t budget) {
  // A caller is searched for each of its callees, and those searches must add up.
  const std::uint64_t round = turn.round + (&entry != turn.function ? turn.function->key : 0);
  auto search =
      std::make_unique<Search>(trial, entry, *turn.function, mix(settings.seed, round), ++searches);
  const auto completes = [&](ParsedInput parsed, std::uint64_t fuel) {
    return complete(std::move(parsed), entry, fuel);
  };
  if (!search->attemptGiven(turn.function->name == hint.function ? hint.input : "", hint.fuel,
                            settings.inputs, userFuel, completes))
    search->run(corpora[{turn.function, turn.strand, &entry}], budget);
  return search;
}

void StepChecker::State::note(Finding& finding, const Search& search, const Symbol& entry,
                              const Symbol& function) {
  finding.inputsTried += search.tried();
  finding.inputsCompared += search.compared();
  finding.obstacle = finding.inputsCompared == 0 ? search.obstacle() : "";
  const std::optional<Search::Fault>& found = search.difference();
  if (!found ||
      (finding.witness && (finding.witness->relation == Relation::Differs || !search.fault())))
    return;
  // A hint or an input of the user's is shown as it was given.
  const bool isGiven = found->fuel == userFuel || found->fuel == hint.fuel;
  const Search::Fault fault = isGiven ? *found : simplify(trial, entry, *found);
  finding.witness = describe(trial, entry, function, fault.input, fault.fuel, fault.verdict);
  if (search.fault())
    finding.inputsCompared = std::max(finding.inputsCompared, 1U);
  finding.obstacle.clear();
}

Finding StepChecker::State::judge(const Turn& turn, std::size_t functions) {
  const Symbol& function = *turn.function;
  Finding finding{.function = function.name};
  if (runsOnBothSides(function)) {
    const std::unique_ptr<Search> found = search(function, turn, budgetFor(functions));
    // Even a function that may change its contract needs no caller if it has kept it.
    if (answersForItself(function) || !found->difference()) {
      note(finding, *found, function, function);
      return finding;
    }
  }
  finding.obstacle = "no caller that is visible from outside";
  const std::vector<const Symbol*> callers = visibleCallers(function);
  for (const Symbol* caller : callers) {
    const std::unique_ptr<Search> found =
        search(*caller, turn, llvm::divideCeil(budgetFor(functions), callers.size()));
    if (const std::optional<Search::Fault>& difference = found->difference()) {
      // Only a function that ran can be at fault.
      trial.retrace(*caller, difference->input, difference->fuel, difference->verdict);
      if (!trial.original().ran(function) && !trial.result().ran(function))
        continue;
    }
    note(finding, *found, *caller, function);
  }
  return finding;
}

StepChecker::StepChecker(const llvm::Module& module, Settings settings, Hint hint)
    : state_(std::make_unique<State>(module, std::move(settings), std::move(hint))) {}

StepChecker::~StepChecker() = default;

llvm::Expected<std::vector<Finding>> StepChecker::check(const Change& change, llvm::StringRef only,
                                                        Choice chooses) {
  State& state = *state_;
  state.stage(change);
  const llvm::scope_exit commit([&] { state.program.commit(); });
  if (llvm::Error error = state.validateInputs(only))
    return error;
  std::vector<const llvm::Function*> functions;
  for (const llvm::Function* function : change.functions)
    if ((only.empty() || function->getName() == only) &&
        !(change.interprocedural && awaitsDeletion(*function)))
      functions.push_back(function);

  std::vector<Finding> findings;
  for (const llvm::Function* function : functions)
    if (const State::Turn turn = state.nextTurn(state.program.symbolOf(*function));
        !chooses || chooses(*function, turn.strand))
      findings.push_back(state.judge(turn, functions.size()));
  const char* purpose = state.rules.dropsHandlers ? langref::lowersExceptions : state.rules.purpose;
  for (Finding& finding : findings)
    if (purpose != nullptr && finding.witness && finding.witness->relation == Relation::Suspect)
      finding = {
          .function = finding.function, .inputsTried = finding.inputsTried, .obstacle = purpose};
  return findings;
}

llvm::Expected<Finding> StepChecker::run(const Change& change, llvm::StringRef function,
                                         llvm::StringRef input) {
  State& state = *state_;
  state.stage(change);
  const llvm::scope_exit commit([&] { state.program.commit(); });
  const Symbol* symbol = state.program.find(function);
  if (symbol == nullptr || !((symbol->before && symbol->before->hasBody()) ||
                             (symbol->after && symbol->after->hasBody())))
    return llvm::createStringError(fmt::format("@{} is not defined at this step", function.str()));

  // The input is for the function itself if it answers for itself, and else for a caller, if any
  // fits.
  std::vector<const Symbol*> entries;
  if (!state.answersForItself(*symbol))
    entries = state.visibleCallers(*symbol);
  if (runsOnBothSides(*symbol))
    entries.push_back(symbol);
  if (entries.empty())
    return llvm::createStringError(
        fmt::format("@{} cannot be called in the same way before and after this step, and has no "
                    "caller that can",
                    function.str()));
  const Symbol* entry = entries.front();
  Input chosen;
  if (input.trim().empty()) {
    const State::Turn turn = state.nextTurn(*symbol);
    const std::unique_ptr<Search> search = state.search(*entry, turn, state.budgetFor(1));
    if (const std::optional<Search::Fault>& found = search->difference())
      chosen = simplify(state.trial, *entry, *found).input;
    else if (const Input* best = search->best())
      chosen = *best;
  } else {
    const auto fitting = llvm::find_if(entries, [&](const Symbol* each) {
      return llvm::expectedToOptional(parseInput(input, *each, state.trial)).has_value();
    });
    entry = fitting != entries.end() ? *fitting : entries.back();
    llvm::Expected<ParsedInput> parsed = parseInput(input, *entry, state.trial);
    if (!parsed)
      return unfit(input, parsed.takeError());
    chosen = state.complete(std::move(*parsed), *entry);
  }
  Verdict verdict = state.trial.judge(*entry, chosen, userFuel);
  if (!state.answersForItself(*entry) &&
      (verdict.relation == Relation::Differs || verdict.relation == Relation::Suspect))
    verdict = {.obstacle = "a step that may rely on how this internal function is called",
               .policy = verdict.policy};
  const bool compared = verdict.relation != Relation::ProvesNothing;
  return Finding{.function = function.str(),
                 .inputsTried = 1,
                 .inputsCompared = compared ? 1U : 0U,
                 .obstacle = compared ? "" : verdict.obstacle,
                 .witness = describe(state.trial, *entry, *symbol, chosen, userFuel, verdict)};
}

void StepChecker::accept(const Change& change) {
  state_->program.stage(change.functions, change.globals);
  state_->program.commit();
}

} // namespace irstep::check
