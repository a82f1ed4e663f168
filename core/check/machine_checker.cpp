#include "core/check/machine_checker.h"

#include "core/check/judge/input_text.h"
#include "core/check/judge/witness.h"
#include "core/check/machine_states.h"
#include "core/gpu/names.h"

#include <llvm/Target/TargetMachine.h>

#include <fmt/format.h>

namespace irstep::check {
namespace {

// Effort, in instructions run: for the last states of a module's functions, and for each other
// state.
constexpr double moduleBudget = 100e6;
constexpr double leastLastBudget = 100e3;
constexpr double mostLastBudget = 4e6;
constexpr std::uint64_t earlierShare = 32;
constexpr llvm::StringLiteral passingDifference = "a difference that later code does not have";
/// Of all states of one function. Past it, a new state takes the place of the one before.
constexpr std::size_t mostKeptSteps = 1'500'000;

} // namespace

std::uint64_t MachineChecker::State::budget() const {
  const double share = moduleBudget / std::max<double>(functions, 1);
  return std::clamp(std::clamp(share, leastLastBudget, mostLastBudget) * settings.effort, 1.0,
                    1e15);
}

std::unique_ptr<Search> MachineChecker::State::search(const Versions& versions, std::size_t index,
                                                      std::vector<Input>& corpus,
                                                      const Scope& scope) {
  Trial& trial = load(versions, index);
  auto search = std::make_unique<Search>(trial, *versions.symbol, *versions.symbol, settings.seed,
                                         ++searches);
  if (search->attemptGiven(scope.hint, std::min(scope.hintFuel, patientFuel), settings.inputs,
                           patientFuel))
    return search;
  // Code that is as it was given has only to run.
  search->run(corpus, versions.bare && index == 0 ? budget() / earlierShare : budget());
  // A kernel that needs a large group may not get through one run in that.
  if (search->compared() == 0 && !search->difference() &&
      trial.world().launch(*versions.symbol->before->function).waves() > 1) {
    search->attempt({}, patientFuel);
    corpus.emplace(corpus.begin());
  }
  return search;
}

/// Runs a state on the inputs that a later one was right on.
Finding MachineChecker::State::retry(const Versions& versions, std::size_t index,
                                     llvm::ArrayRef<Input> corpus) {
  Finding finding{.function = versions.symbol->name, .obstacle = "no input reached the function"};
  Trial& trial = load(versions, index);
  const std::uint64_t limit = trial.spent() + budget() / earlierShare;
  bool isBarred = false;
  for (const Input& input : corpus) {
    const Verdict verdict = trial.judge(*versions.symbol, input, patientFuel, false);
    ++finding.inputsTried;
    if (verdict.relation == Relation::Refines) {
      ++finding.inputsCompared;
    } else if (verdict.relation == Relation::ProvesNothing) {
      // What keeps the machine code from running says more than an unfit input does.
      if (!std::exchange(isBarred,
                         isBarred || (trial.original().finished() && !trial.result().finished())))
        finding.obstacle = verdict.obstacle;
    } else {
      finding.inputsCompared = 0;
      finding.obstacle = passingDifference;
      break;
    }
    if (trial.spent() > limit && (finding.inputsCompared != 0 || finding.inputsTried > 4))
      break;
  }
  if (finding.inputsCompared != 0)
    finding.obstacle.clear();
  return finding;
}

Witness MachineChecker::State::witnessOf(const Versions& versions, std::size_t index,
                                         const Input& input) {
  Trial& trial = load(versions, index);
  const Symbol& symbol = *versions.symbol;
  Witness witness =
      describe(trial, symbol, symbol, input, patientFuel, trial.judge(symbol, input, patientFuel));
  // Those are of the IR, and the step is between two states of machine code.
  witness.before.values.clear();
  return witness;
}

/// Finds the first state that is wrong as the last is. Those between may agree with the original,
/// since one pass can hide a fault that another brings out again.
void MachineChecker::State::blame(const Versions& versions, std::size_t last,
                                  const Search::Fault& found, bool isFinal,
                                  std::vector<StateFinding>& findings) {
  const Symbol& symbol = *versions.symbol;
  const Input input = simplify(load(versions, last), symbol, found).input;
  std::vector<Relation> relations(last + 1, Relation::Refines);
  for (std::size_t index = versions.bare ? 1 : 0; index <= last; ++index)
    relations[index] = load(versions, index).judge(symbol, input, patientFuel).relation;
  const auto differs = [&](std::size_t index) {
    return relations[index] == Relation::Differs || relations[index] == Relation::Suspect;
  };
  std::size_t guilty = last;
  std::size_t index = last;
  for (; index > 0 && relations[index - 1] != Relation::Refines; --index)
    guilty = differs(index - 1) ? index - 1 : guilty;
  Witness witness = witnessOf(versions, guilty, input);
  std::optional<std::size_t> earliest;
  for (; index > 0; --index) {
    if (!differs(index - 1))
      continue;
    earliest = index - 1;
    if (witnessOf(versions, index - 1, input).summary == witness.summary)
      guilty = index - 1;
  }
  if (earliest.value_or(guilty) < guilty)
    witness.summary += fmt::format(" Step {} is wrong on this input too, in another way that later "
                                   "steps hide, so the fault may be there.",
                                   versions.all[*earliest].step);
  std::size_t undecided = guilty;
  while (undecided > 0 && relations[undecided - 1] == Relation::ProvesNothing)
    --undecided;
  if (undecided < guilty)
    witness.summary += fmt::format(
        " The code cannot be run from step {} on until here, so the fault may be that early.",
        versions.all[undecided].step);
  if ((last + 1 != versions.all.size() || !isFinal) && witness.relation == Relation::Differs) {
    witness.relation = Relation::Suspect;
    witness.doubt = isFinal ? "later code that cannot be run, and that may be right"
                            : "passes that did not run, and that may make the code right";
  }
  Finding& finding = findings[guilty].finding;
  finding = {symbol.name, finding.inputsTried, std::max(finding.inputsCompared, 1U), "",
             std::move(witness)};
  for (StateFinding& later : llvm::drop_begin(findings, guilty + 1))
    later.finding = {
        .function = symbol.name,
        .obstacle = fmt::format("its function differs from step {} on", versions.all[guilty].step)};
}

/// Gives a state's finding a witness, on the user's input if there is one.
llvm::Error MachineChecker::State::show(const Versions& versions, std::size_t index, Input input,
                                        Finding& finding) {
  if (settings.inputs.empty() && finding.witness)
    return llvm::Error::success();
  if (!settings.inputs.empty())
    if (llvm::Error error = parse(versions, settings.inputs.front()).moveInto(input))
      return error;
  Witness witness = witnessOf(versions, index, input);
  if (!finding.witness &&
      (witness.relation == Relation::Differs || witness.relation == Relation::Suspect)) {
    witness.relation = Relation::ProvesNothing;
    witness.summary = fmt::format("This proves nothing of the step, because of {}.",
                                  finding.obstacle.starts_with("its function")
                                      ? "an earlier one: " + finding.obstacle
                                      : passingDifference.str());
  }
  if (!finding.witness || witness.relation == finding.witness->relation)
    finding.witness = std::move(witness);
  return llvm::Error::success();
}

llvm::Expected<Input> MachineChecker::State::parse(const Versions& versions, llvm::StringRef text) {
  llvm::Expected<ParsedInput> parsed =
      parseInput(text, *versions.symbol, load(versions, versions.all.size() - 1));
  if (!parsed)
    return llvm::createStringError(fmt::format("the input '{}' does not fit: {}", text.str(),
                                               llvm::toString(parsed.takeError())));
  return std::move(parsed->input);
}

MachineChecker::MachineChecker(const llvm::Module& module, Settings settings)
    : state_(std::make_unique<State>(module, std::move(settings))) {}

MachineChecker::~MachineChecker() = default;

bool MachineChecker::canRun(const llvm::MachineFunction& function) {
  return gpu::isAmdgcn(function);
}

void MachineChecker::follow(const llvm::Function& function) {
  state_->program.stage(const_cast<llvm::Function*>(&function), false);
  state_->program.commit();
}

void MachineChecker::add(const llvm::MachineFunction& function, std::uint32_t step, bool named) {
  Program& program = state_->program;
  const Symbol& symbol = program.symbolOf(function.getFunction());
  std::unique_ptr<Versions>& versions = state_->known[&symbol];
  if (!versions || versions->closed) {
    state_->againstIr.setRules(
        {.lowered = true,
         .fuses = function.getTarget().Options.AllowFPOpFusion == llvm::FPOpFusion::Fast});
    versions = std::make_unique<Versions>(Versions{.symbol = &symbol, .bare = step == 0});
    follow(function.getFunction());
  }
  if (versions->steps > mostKeptSteps && versions->all.size() > 1)
    versions->all.back().code = {.obstacle = "too large a function to keep each state of"};
  versions->all.push_back({step, amdgpu::decode(function, program, {versions->bare, named})});
  versions->steps += versions->all.back().code.steps.size();
}

void MachineChecker::close(const llvm::Function& function) {
  const auto found = state_->known.find(&state_->program.symbolOf(function));
  if (found == state_->known.end())
    return;
  found->second->closed = true;
  std::deque<Version>& all = found->second->all;
  all.erase(all.begin(), all.end() - (function.use_empty() || all.empty() ? 0 : 1));
}

llvm::Expected<std::vector<StateFinding>> MachineChecker::conclude(const llvm::Function& function,
                                                                   const Scope& scope) {
  State& state = *state_;
  const Versions& versions = state.versionsOf(function);
  const Symbol& symbol = *versions.symbol;
  std::vector<StateFinding> findings;
  findings.reserve(versions.all.size());
  for (const Version& version : versions.all)
    findings.push_back({version.step});

  // The search is of the last state, or of the latest that runs where the original does.
  std::vector<Input> corpus;
  std::size_t last = findings.size() - 1;
  std::unique_ptr<Search> search = state.search(versions, last, corpus, scope);
  const auto note = [&] {
    const std::uint32_t compared = search->compared();
    findings[last].finding = {symbol.name, search->tried(), compared,
                              compared == 0 ? search->obstacle() : ""};
    return compared != 0 || search->difference();
  };
  bool ran = note();
  for (std::size_t index = last; index-- > 0;) {
    if (findings[index].step < scope.firstStep || scope.seeksFault)
      break;
    if (ran && findings[index].step > scope.lastStep)
      continue;
    findings[index].finding = state.retry(versions, index, corpus);
    if (findings[index].finding.inputsTried == 0)
      findings[index].finding.obstacle = findings[last].finding.obstacle;
    if (!ran && (findings[index].finding.inputsCompared != 0 ||
                 findings[index].finding.obstacle == passingDifference)) {
      last = index;
      search = state.search(versions, last, corpus, scope);
      ran = note();
    }
  }
  const std::optional<Search::Fault>& found = search->difference();
  if (found)
    state.blame(versions, last, *found, scope.isFinal || versions.bare, findings);

  // Later states have only served to tell whether a difference stays.
  while (findings.size() > 1 && findings.back().step > scope.lastStep)
    findings.pop_back();
  if (scope.shows)
    if (llvm::Error error = state.show(versions, findings.size() - 1,
                                       found                       ? found->input
                                       : search->best() != nullptr ? *search->best()
                                                                   : Input(),
                                       findings.back().finding))
      return error;
  close(function);
  // Its callers are not to answer for its fault.
  if (found)
    state.known.erase(&symbol);
  return findings;
}

Relation MachineChecker::relationOn(const llvm::Function& function, llvm::StringRef input) {
  const Versions& versions = state_->versionsOf(function);
  const std::optional<Input> parsed = llvm::expectedToOptional(state_->parse(versions, input));
  return parsed ? state_->load(versions, versions.all.size() - 1)
                      .judge(*versions.symbol, *parsed, patientFuel)
                      .relation
                : Relation::ProvesNothing;
}

} // namespace irstep::check
