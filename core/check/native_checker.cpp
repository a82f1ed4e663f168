#include "core/check/native_checker.h"

#include "core/check/first_value.h"
#include "core/check/ir/interpreter.h"
#include "core/check/judge/input_text.h"
#include "core/check/judge/witness.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>

#include <fmt/format.h>

namespace irstep::check {
namespace {

// Effort, in instructions of IR: for a module, and for each of its functions.
constexpr double objectBudget = 60e6;
constexpr double leastNativeBudget = 100e3;
constexpr double mostNativeBudget = 4e6;
constexpr std::uint64_t givenFuel = 2'000'000;

native::Linked linkOrExplain(llvm::StringRef object, const llvm::Module& module,
                             std::string& obstacle) {
  llvm::Expected<native::Linked> linked = native::link({object, "object"}, module);
  if (linked)
    return std::move(*linked);
  obstacle = "an object that cannot be linked: " + llvm::toString(linked.takeError());
  return {};
}

/// Whether code for the function may count on vectors of another length than the emulator's.
bool needsOtherVectors(const llvm::Function& function) {
  const auto flag = [](llvm::StringRef name) -> unsigned {
    const llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name);
    return option != nullptr ? static_cast<const llvm::cl::opt<unsigned>*>(option)->getValue() / 128
                             : 0;
  };
  const llvm::Attribute range = function.getFnAttribute(llvm::Attribute::VScaleRange);
  const unsigned least =
      range.isValid() ? range.getVScaleRangeMin() : flag("aarch64-sve-vector-bits-min");
  const unsigned most =
      range.isValid() ? range.getVScaleRangeMax().value_or(0) : flag("aarch64-sve-vector-bits-max");
  return least > assumedVscale || (most != 0 && most < assumedVscale);
}

/// The x87 rounds in its own way, and 32-bit code gives it even the floats that it only returns.
bool mayUseX87(const llvm::MachineFunction& code) {
  const bool hasVectors = code.getSubtarget().checkFeatures("+sse2");
  return llvm::any_of(llvm::instructions(code.getFunction()), [&](const llvm::Instruction& each) {
    const auto isFloat = [&](const llvm::Value* value) {
      llvm::Type* type = value->getType();
      return hasVectors
                 ? type->isFloatingPointTy() && llvm::isa<llvm::CallBase, llvm::ReturnInst>(each)
                 : type->isFPOrFPVectorTy();
    };
    return isFloat(&each) || llvm::any_of(each.operand_values(), isFloat);
  });
}

/// No one step lies between the two runs.
std::string ofObjectCode(std::string summary) {
  static constexpr std::pair<llvm::StringRef, const char*> sides[] = {
      {"The code after the step does what the code before it", "The final code does what the IR"},
      {"before the step", "in the IR"},
      {"Before the step", "In the IR"},
      {"after the step", "in the final code"},
      {"After the step", "In the final code"},
      {"after it", "in the final code"}};
  for (const auto& [ofStep, ofObject] : sides)
    if (const std::size_t at = summary.find(ofStep); at != std::string::npos)
      summary.replace(at, ofStep.size(), ofObject);
  return summary;
}

} // namespace

struct NativeChecker::State {
  State(const llvm::Module& module, llvm::StringRef object, std::string folder, Settings settings)
      : settings(std::move(settings)), linked(linkOrExplain(object, module, obstacle)),
        program(module, linked.addresses),
        architecture(!module.getTargetTriple().isX86()        ? native::Architecture::Arm
                     : module.getTargetTriple().isArch32Bit() ? native::Architecture::I386
                                                              : native::Architecture::X86),
        processor(architecture, std::move(folder), linked),
        functions(llvm::count_if(module, std::not_fn(&llvm::Function::isDeclaration))) {
    trial.setRules({.lowered = true});
  }

  std::unique_ptr<Search> search(const Symbol& symbol, llvm::StringRef hint);
  Witness witnessOf(const Symbol& symbol, const Input& input) {
    Witness witness =
        describe(trial, symbol, symbol, input, givenFuel, trial.judge(symbol, input, givenFuel));
    witness.summary = ofObjectCode(std::move(witness.summary));
    // Nothing counts its instructions.
    if (trial.result().stop.ending == Ending::OutOfFuel)
      witness.after.outcome = "is still running when its time is up";
    if (witness.kind == "no-return")
      witness.summary = fmt::format("The IR ends within {} instructions, and the final code {}.",
                                    trial.original().fuelUsed, witness.after.outcome);
    // Of these, the IR's history does not tell where they showed.
    if (witness.kind != "return-value" && witness.kind != "memory")
      for (LineValue& value : witness.before.values)
        value.firstDifference = false;
    return witness;
  }

  Settings settings;
  std::string obstacle;
  native::Linked linked;
  Program program;
  native::Architecture architecture;
  native::Processor processor;
  Interpreter interpreter{program};
  Trial trial{program, interpreter, processor};
  std::size_t functions;
  std::uint64_t searches = 0;
  const llvm::Target* target = nullptr;
  llvm::DenseMap<const llvm::Function*, const llvm::MCSubtargetInfo*> subtargets;
};

std::unique_ptr<Search> NativeChecker::State::search(const Symbol& symbol, llvm::StringRef hint) {
  auto search = std::make_unique<Search>(trial, symbol, symbol, settings.seed, ++searches);
  if (search->attemptGiven(hint, givenFuel, settings.inputs, givenFuel))
    return search;
  const double budget = std::clamp(objectBudget / std::max<double>(functions, 1), leastNativeBudget,
                                   mostNativeBudget);
  std::vector<Input> corpus;
  search->run(corpus, std::clamp(budget * settings.effort, 1.0, 1e15));
  return search;
}

NativeChecker::NativeChecker(const llvm::Module& module, llvm::StringRef object, std::string folder,
                             Settings settings)
    : state_(std::make_unique<State>(module, object, std::move(folder), std::move(settings))) {}

NativeChecker::~NativeChecker() = default;

bool NativeChecker::canRun(const llvm::Triple& target) {
  if (target.isOSDarwin())
    return target.getArch() == llvm::Triple::x86_64;
  return (target.isX86() || target.getArch() == llvm::Triple::aarch64) && !target.isX32() &&
         target.getEnvironment() != llvm::Triple::GNUILP32 && !target.isOSWindows() &&
         !target.isOSIAMCU() && target.getEnvironment() != llvm::Triple::CODE16 &&
         target.isOSBinFormatELF();
}

void NativeChecker::enter(const llvm::MachineFunction& code) {
  State& state = *state_;
  const llvm::Function& function = code.getFunction();
  state.program.stage(const_cast<llvm::Function*>(&function), false);
  state.program.commit();
  const auto describe = [&](const llvm::Function& each) {
    state.processor.signatures.try_emplace(&state.program.symbolOf(each), each,
                                           *code.getSubtarget().getTargetLowering(),
                                           state.architecture);
  };
  describe(function);
  state.target = &code.getTarget().getTarget();
  state.subtargets[&function] = &code.getSubtarget();
  if (state.architecture != native::Architecture::Arm)
    state.processor.emulations[&state.program.symbolOf(function)] =
        native::emulationFor(code.getSubtarget());
  for (unsigned number = 8; state.architecture == native::Architecture::Arm && number <= 18;
       ++number)
    if ((number == 18 && function.hasFnAttribute(llvm::Attribute::ShadowCallStack)) ||
        code.getSubtarget().getFeatureString().contains(fmt::format("+call-saved-x{}", number)))
      state.processor.alsoKept.insert(number);
  for (const llvm::GlobalValue* type : code.getTypeInfos()) {
    const std::uint64_t address = type != nullptr ? state.program.symbolOf(*type).address : 0;
    state.program.symbolOf(function).caughtTypes.push_back(address);
  }
  const char*& obstacle =
      state.processor.signatures.find(&state.program.symbolOf(function))->second.obstacle;
  if (state.architecture == native::Architecture::Arm && needsOtherVectors(function))
    obstacle = "scalable vectors of other than 256 bits";
  if (state.architecture == native::Architecture::I386 && mayUseX87(code))
    obstacle = "floats that may pass through the x87";
  for (const llvm::Instruction& instruction : llvm::instructions(function))
    for (const llvm::Value* operand : instruction.operand_values())
      if (const auto* callee = llvm::dyn_cast<llvm::Function>(operand);
          callee && callee->isDeclaration() && !callee->isIntrinsic())
        describe(*callee);
}

Finding NativeChecker::check(const llvm::Function& function, llvm::StringRef hint) {
  State& state = *state_;
  const Symbol& symbol = state.program.symbolOf(function);
  if (!state.obstacle.empty())
    return {.function = symbol.name, .obstacle = state.obstacle};
  const std::unique_ptr<Search> search = state.search(symbol, hint);
  Finding finding{symbol.name, search->tried(), search->compared()};
  if (const std::optional<Search::Fault>& found = search->difference()) {
    // Each run that has no end takes all its time.
    const bool endless = llvm::StringRef(found->verdict.kind) == "no-return";
    finding.witness = state.witnessOf(
        symbol, endless ? found->input : simplify(state.trial, symbol, *found).input);
    finding.inputsCompared = std::max(finding.inputsCompared, 1U);
  } else if (finding.inputsCompared == 0) {
    finding.obstacle = search->obstacle();
    if (finding.obstacle == native::lackedInstruction)
      if (const std::vector<llvm::StringRef> features = native::lackedFeatures(
              *state.target, *state.subtargets.at(&function), state.processor.lackedCode);
          !features.empty())
        finding.obstacle += fmt::format(" ({})", llvm::join(features, ", "));
  }
  return finding;
}

std::vector<llvm::StringRef> NativeChecker::functionsRun() const {
  std::vector<llvm::StringRef> names;
  for (const Symbol* function : state_->trial.original().changedRun)
    names.emplace_back(function->name);
  return names;
}

llvm::Expected<Finding> NativeChecker::run(const llvm::Function& function, llvm::StringRef input,
                                           MarkOrigins origins) {
  State& state = *state_;
  state.processor.marks = origins.size();
  const Symbol& symbol = state.program.symbolOf(function);
  if (!state.obstacle.empty())
    return Finding{.function = symbol.name, .obstacle = state.obstacle};
  Input chosen;
  if (input.trim().empty()) {
    const std::unique_ptr<Search> search = state.search(symbol, "");
    chosen = search->fault()             ? search->fault()->input
             : search->best() != nullptr ? *search->best()
                                         : Input();
  } else if (llvm::Expected<ParsedInput> parsed = parseInput(input, symbol, state.trial)) {
    chosen = std::move(parsed->input);
  } else {
    return llvm::createStringError(fmt::format("the input '{}' does not fit: {}", input.str(),
                                               llvm::toString(parsed.takeError())));
  }
  Finding finding{
      .function = symbol.name, .inputsTried = 1, .witness = state.witnessOf(symbol, chosen)};
  if (!origins.empty())
    findFirstValue(state.trial, state.processor, symbol, chosen, givenFuel, origins,
                   *finding.witness);
  finding.inputsCompared = finding.witness->relation != Relation::ProvesNothing ? 1 : 0;
  finding.obstacle = finding.inputsCompared == 0 ? "an input that proves nothing" : "";
  return finding;
}

} // namespace irstep::check
