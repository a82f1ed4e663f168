#include "core/record/stock/pipelines.h"

#include "core/record/stock/catalog.h"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Pass.h>
#include <llvm/PassInfo.h>
#include <llvm/Target/TargetMachine.h>

namespace irstep::record {
namespace {

using namespace llvm;

/// Takes passes, and runs none.
class PassLister : public legacy::PassManagerBase {
public:
  explicit PassLister(bool codeHasLoops) : codeHasLoops_(codeHasLoops) {}

  void add(Pass* pass) override {
    passes_.emplace_back(pass);
    const bool onLoops = pass->getPassKind() == PT_Loop;
    if (onLoops && !std::exchange(hasLoopPass_, true))
      names.emplace_back("loop-simplify"); // A manager would add it.
    const PassInfo* info = Pass::lookupPassInfo(pass->getPassID());
    if (!info || info->getPassArgument() == "stack-frame-layout")
      return; // It changes nothing, and runs even after -stop-after.
    if (!info->isAnalysis() && !pass->getAsImmutablePass() && (codeHasLoops_ || !onLoops))
      names.emplace_back(info->getPassArgument());
  }

  std::vector<std::string> names;

private:
  std::vector<std::unique_ptr<Pass>> passes_;
  bool codeHasLoops_;
  bool hasLoopPass_ = false;
};

/// None comes from the user, since LLVM ends the process on some.
std::vector<Triple> triplesLike(const Triple& wanted) {
  std::string error;
  const Target* target = TargetRegistry::lookupTarget(wanted, error);
  std::vector<Triple> triples;
  for (const TargetEntry& entry : listTargets()) {
    const Triple triple(entry.triple);
    const Target* own = TargetRegistry::lookupTarget(triple, error);
    if (!own || (target && own != target))
      continue;
    triples.push_back(triple);
    if (triple.isX86() || triple.getArch() == Triple::aarch64 || triple.getArch() == Triple::arm)
      for (const char* system : {"-apple-darwin", "-pc-windows-msvc"})
        triples.emplace_back(triple.getArchName() + system);
  }
  return triples;
}

} // namespace

std::vector<std::vector<std::string>> stockPipelines(const std::string& triple, bool codeHasLoops) {
  using enum CodeGenOptLevel;
  std::vector<std::vector<std::string>> pipelines;
  for (const Triple& each : triplesLike(Triple(Triple::normalize(triple)))) {
    std::string error;
    const std::unique_ptr<TargetMachine> machine(
        TargetRegistry::lookupTarget(each, error)
            ->createTargetMachine(each, "", "", {}, std::nullopt));
    if (!machine)
      continue;
    for (const CodeGenOptLevel level : {None, Less, Default, Aggressive})
      for (const bool isGlobal : {false, true}) {
        machine->setOptLevel(level);
        machine->setGlobalISel(isGlobal);
        machine->setO0WantsFastISel(false);
        raw_null_ostream nowhere;
        PassLister lister(codeHasLoops);
        if (!machine->addPassesToEmitFile(lister, nowhere, nullptr, CodeGenFileType::Null))
          pipelines.push_back(std::move(lister.names));
      }
  }
  return pipelines;
}

} // namespace irstep::record
