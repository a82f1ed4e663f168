#include "core/record/stock/catalog.h"

#include "core/decision/pass.h"
#include "core/record/stock/managers.h"
#include "core/text/pass_traits.h"

#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/InitializePasses.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/PassInfo.h>
#include <llvm/PassRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <map>

namespace irstep::record {
namespace {

using namespace llvm;

/// LLVM's registries are global, and do not note who added what. This one does.
struct Owners : PassRegistrationListener {
  void passRegistered(const PassInfo* info) override { passes[info->getPassArgument()] = current; }

  void initialize(StringRef backEnd, void (*registerTargets)(), void (*registerPasses)()) {
    current = backEnd;
    registerTargets();
    registerPasses();
    for (const Target& target : TargetRegistry::targets())
      targets.try_emplace(&target, backEnd);
  }

  StringRef current;
  StringMap<StringRef> passes;
  DenseMap<const Target*, StringRef> targets;
};

Owners& owners() {
  static Owners instance;
  return instance;
}

std::string usualTriple(const Target& target) {
  const StringRef name = target.getName();
  if (name == "amdgcn")
    return "amdgcn-amd-amdhsa";
  if (name.starts_with("nvptx"))
    return name.str() + "-nvidia-cuda";
  Triple triple("unknown-unknown-unknown");
  triple.setArch(Triple::getArchTypeForLLVMName(name));
  if (triple.isX86() || triple.isAArch64() || triple.isPPC() || triple.isRISCV() ||
      triple.isSystemZ() || triple.isLoongArch() || triple.isMIPS())
    return triple.getArchName().str() + "-unknown-linux-gnu";
  return triple.getArch() == Triple::UnknownArch ? name.str() : triple.str();
}

void addBuilderPasses(PassBuilder& builder, std::map<std::string, PassEntry>& entries) {
  std::string listing;
  raw_string_ostream stream(listing);
  builder.printPassNames(stream);
  std::string kind;
  for (const StringRef line : split(listing, '\n')) {
    if (!line.starts_with(" ")) {
      const bool listed = line.contains(" passes") && !line.starts_with("Machine");
      kind = listed ? line.split(' ').first.lower() : "";
      kind = kind == "loopnest" ? "loop" : kind;
      continue;
    }
    const auto [name, parameters] = line.trim().split('<');
    if (!kind.empty() && !traits::onlyShow.has(name))
      entries[name.str()] = {name.str(), kind, parameters.rtrim('>').str()};
  }
}

class Titles : PassRegistrationListener {
public:
  Titles() {
    const PassBuilder builder(nullptr, {}, std::nullopt, &classes_);
    classes_.getPassNameForClassName("PassBuilder"); // The table is filled on first use.
    enumeratePasses();
  }

  std::string nameOf(const std::string& title) {
    if (title.empty())
      return {};
    if (const StringRef name = classes_.getPassNameForClassName(title); !name.empty())
      return name.str();
    if (const auto described = descriptions_.find(title); described != descriptions_.end())
      return described->second.str();
    addBackEnds();
    return classes_.getPassNameForClassName(title).str();
  }

private:
  void passEnumerate(const PassInfo* info) override {
    descriptions_.try_emplace(info->getPassName(), info->getPassArgument());
  }

  /// Most logs need none of them.
  void addBackEnds() {
    if (!machines_.empty())
      return;
    for (const TargetEntry& entry : listTargets()) {
      std::string error;
      const Triple triple(entry.triple);
      if (const Target* target = TargetRegistry::lookupTarget(triple, error)) {
        machines_.emplace_back(target->createTargetMachine(triple, "", "", {}, std::nullopt));
        const PassBuilder builder(machines_.back().get(), {}, std::nullopt, &classes_);
        classes_.getPassNameForClassName("PassBuilder");
      }
    }
  }

  std::vector<std::unique_ptr<TargetMachine>> machines_;
  PassInstrumentationCallbacks classes_;
  StringMap<StringRef> descriptions_;
};

} // namespace

void initializeLlvm() {
  PassRegistry& registry = *PassRegistry::getPassRegistry();
  for (const auto initialize :
       {initializeCore, initializeAnalysis, initializeCodeGen, initializeGlobalISel, initializeIPO,
        initializeScalarOpts, initializeTransformUtils, initializeVectorization, initializeTarget,
        initializeScavengerTestPass, initializeReplaceWithVeclibLegacyPass,
        initializeExpandReductionsPass, initializeHardwareLoopsLegacyPass})
    initialize(registry);
  registry.addRegistrationListener(&owners());
#define LLVM_TARGET(Name)                                                                          \
  owners().initialize(#Name, LLVMInitialize##Name##TargetInfo, LLVMInitialize##Name##Target);
#include <llvm/Config/Targets.def>
  registry.removeRegistrationListener(&owners());
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();
}

StringRef targetOfPass(StringRef pass) {
  return owners().passes.lookup(pass);
}

StringRef backEndOf(const Target& target) {
  return owners().targets.lookup(&target);
}

std::unique_ptr<Pass> createPass(const PassInfo& info) {
  if (info.getTypeInfo() == &MachineModuleInfoWrapperPass::ID)
    return nullptr; // Its constructor would follow a null target machine.
  // A pass that needs arguments is registered with a constructor that reports a fatal error.
  struct NeedsArguments : std::exception {};
  const ScopedFatalErrorHandler handler([](void*, const char*, bool) { throw NeedsArguments(); });
  try {
    return std::unique_ptr<Pass>(info.getNormalCtor() ? info.createPass() : nullptr);
  } catch (const NeedsArguments&) {
    return nullptr;
  }
}

bool isMachinePass(const PassInfo& info) {
  const std::unique_ptr<Pass> pass = createPass(info);
  return dynamic_cast<MachineFunctionPass*>(pass.get()) != nullptr;
}

std::vector<TargetEntry> listTargets() {
  std::vector<TargetEntry> entries;
  for (const Target& target : TargetRegistry::targets()) {
    TargetEntry& entry = entries.emplace_back(
        TargetEntry{target.getName(), target.getShortDescription(), usualTriple(target)});
    const std::unique_ptr<MCSubtargetInfo> subtarget(
        target.createMCSubtargetInfo(Triple(entry.triple), "", ""));
    for (const SubtargetSubTypeKV& cpu : subtarget->getAllProcessorDescriptions())
      entry.cpus.emplace_back(cpu.Key);
    sort(entry.cpus,
         [](StringRef left, StringRef right) { return left.compare_numeric(right) < 0; });
  }
  std::ranges::sort(entries, {}, &TargetEntry::name);
  return entries;
}

std::vector<PassEntry> listPasses(const std::string& triple, decision::PassTable ours) {
  std::string noBackEnd;
  const Target* target = TargetRegistry::lookupTarget(Triple(triple), noBackEnd);
  const std::unique_ptr<TargetMachine> machine(
      target ? target->createTargetMachine(Triple(triple), "", "", {}, std::nullopt) : nullptr);
  PassBuilder builder(machine.get());
  std::map<std::string, PassEntry> entries;
  addBuilderPasses(builder, entries);

  struct Collector : PassRegistrationListener {
    void passEnumerate(const PassInfo* info) override { passes.push_back(info); }
    std::vector<const PassInfo*> passes;
  } legacy;
  legacy.enumeratePasses();
  for (const PassInfo* info : legacy.passes) {
    const std::string name = info->getPassArgument().str();
    const StringRef owner = targetOfPass(name);
    if (!owner.empty() && !triple.empty() && (!target || owner != backEndOf(*target)))
      continue;
    FunctionPassManager functionPasses;
    if (!entries.contains(name) && !info->isAnalysis()) {
      if (isMachinePass(*info))
        entries[name] = {name, "machine"};
      else if (!owner.empty() && isIrPass(builder, name))
        entries[name] = {name, errorToBool(builder.parsePassPipeline(functionPasses, name))
                                   ? "module"
                                   : "function"};
    }
    if (const auto entry = entries.find(name); entry != entries.end())
      entry->second.description = info->getPassName();
  }
  for (const decision::PassDefinition* pass : ours) {
    constexpr std::array kinds{"function", "module", "machine"};
    const auto stock = pass->twin.stockPasses;
    if (stock.empty() || entries.contains(std::string(stock.front())))
      entries[std::string(pass->name)] = {std::string(pass->name), kinds[pass->run.index()], "",
                                          std::string(pass->description)};
  }
  const auto values = make_second_range(entries);
  return {values.begin(), values.end()};
}

std::function<std::string(const std::string&)> passNamesByTitle() {
  return [titles = std::make_shared<Titles>()](const std::string& title) {
    return titles->nameOf(title);
  };
}

} // namespace irstep::record
