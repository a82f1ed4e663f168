#include "core/record/explain/own_passes.h"

#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachinePassManager.h>
#include <llvm/PassInfo.h>
#include <llvm/PassRegistry.h>
#include <llvm/Passes/PassBuilder.h>

#include <mutex>

namespace irstep::record {
namespace {

using namespace llvm;
using decision::PassDefinition;

// Both managers know a pass by its C++ type, and make one with no arguments. So each place in the
// table has types of its own, which find their pass through this pointer. A linker that has loaded
// the plugin runs a pipeline on each of several threads.
constexpr std::size_t maxPasses = 8;
thread_local OwnPasses* installed = nullptr;
std::array<char, maxPasses> legacyIds;
std::array<char, maxPasses> aliasIds;

const PassDefinition& passAt(std::size_t index) {
  return *installed->table()[index];
}

template <typename Visit>
void forEachPlace(Visit visit) {
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    ((Index < installed->table().size() ? visit.template operator()<Index>() : void()), ...);
  }(std::make_index_sequence<maxPasses>());
}

template <typename Base>
class Legacy : public Base {
public:
  Legacy(std::size_t index, StringRef stockPass)
      : Base(legacyIds[index]), pass(passAt(index)), stockPass(stockPass) {}
  [[nodiscard]] StringRef getPassName() const override { return pass.description; }

  const PassDefinition& pass;
  std::string stockPass;
};

struct LegacyFunction : Legacy<FunctionPass> {
  using Legacy::Legacy;
  bool runOnFunction(Function& function) override {
    return !skipFunction(function) && installed->run(pass, function, stockPass);
  }
};

struct LegacyModule : Legacy<ModulePass> {
  using Legacy::Legacy;
  bool runOnModule(Module& module) override { return installed->run(pass, module); }
};

struct LegacyMachine : Legacy<MachineFunctionPass> {
  using Legacy::Legacy;
  bool runOnMachineFunction(MachineFunction& function) override {
    return installed->run(pass, function);
  }
  [[nodiscard]] MachineFunctionProperties getRequiredProperties() const override {
    return MachineFunctionProperties().setIsSSA();
  }
};

Pass* createLegacy(std::size_t index, StringRef stockPass) {
  if (std::holds_alternative<decision::FunctionPass>(passAt(index).run))
    return new LegacyFunction(index, stockPass);
  if (std::holds_alternative<decision::ModulePass>(passAt(index).run))
    return new LegacyModule(index, stockPass);
  return new LegacyMachine(index, stockPass);
}

template <std::size_t Index>
struct Wrapper : PassInfoMixin<Wrapper<Index>> {
  static StringRef name() { return passAt(Index).name; }

  template <typename Unit, typename Analyses>
  PreservedAnalyses run(Unit& unit, Analyses& /*analyses*/) {
    bool changed = false;
    if constexpr (std::is_same_v<Unit, Function>)
      changed = installed->run(passAt(Index), unit, "");
    else
      changed = installed->run(passAt(Index), unit);
    if (!changed)
      return PreservedAnalyses::all();
    return std::is_same_v<Unit, MachineFunction> ? getMachineFunctionPassPreservedAnalyses()
                                                 : PreservedAnalyses::none();
  }
};

/// `adapt` makes of a wrapper what the manager takes.
template <typename Kind, typename Manager, typename Adapt = std::identity>
void registerKind(PassBuilder& builder, Adapt adapt = {}) {
  builder.registerPipelineParsingCallback(
      [adapt](StringRef name, Manager& manager, ArrayRef<PassBuilder::PipelineElement>) {
        bool found = false;
        forEachPlace([&]<std::size_t Index>() {
          const PassDefinition& pass = passAt(Index);
          if (std::holds_alternative<Kind>(pass.run) && !name.empty() &&
              (name == StringRef(pass.name) || name == StringRef(pass.alias))) {
            manager.addPass(adapt(Wrapper<Index>()));
            found = true;
          }
        });
        return found;
      });
}

} // namespace

void installWrappers(OwnPasses* passes) {
  installed = passes;
  if (!passes)
    return;
  if (passes->table().size() > maxPasses)
    reportFatalInternalError("the table has more passes than there are wrappers for");
  static std::mutex registering;
  const std::scoped_lock lock(registering);
  forEachPlace([]<std::size_t Index>() {
    const PassDefinition& pass = passAt(Index);
    const PassInfo::NormalCtor_t create = [] { return createLegacy(Index, ""); };
    for (const auto& [name, id] :
         {std::pair(pass.name, &legacyIds[Index]), std::pair(pass.alias, &aliasIds[Index])})
      if (!name.empty() && !PassRegistry::getPassRegistry()->getPassInfo(name))
        PassRegistry::getPassRegistry()->registerPass(
            *new PassInfo(pass.description, name, id, create, false, false), /*ShouldFree=*/true);
  });
}

void registerWrappers(PassBuilder& builder) {
  if (!installed)
    return;
  registerKind<decision::FunctionPass, FunctionPassManager>(builder);
  // So that they can follow a module pass in a pipeline, as stock function passes can.
  registerKind<decision::FunctionPass, ModulePassManager>(
      builder, []<typename Pass>(Pass) { return createModuleToFunctionPassAdaptor(Pass()); });
  registerKind<decision::ModulePass, ModulePassManager>(builder);
  registerKind<decision::MachinePass, MachineFunctionPassManager>(builder);
}

Pass* createLegacyWrapper(const PassDefinition& pass, StringRef stockPass) {
  return createLegacy(find(installed->table(), &pass) - installed->table().begin(), stockPass);
}

} // namespace irstep::record
