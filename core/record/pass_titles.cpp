#include "core/record/pass_titles.h"

#include "core/record/catalog.h"

#include <llvm/MC/TargetRegistry.h>
#include <llvm/PassInfo.h>
#include <llvm/PassRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>

namespace irstep::record {
namespace {

using namespace llvm;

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

std::function<std::string(const std::string&)> passNamesByTitle() {
  return [titles = std::make_shared<Titles>()](const std::string& title) {
    return titles->nameOf(title);
  };
}

} // namespace irstep::record
