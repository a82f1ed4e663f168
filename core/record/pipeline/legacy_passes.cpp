#include "core/record/pipeline/legacy_passes.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/PassInfo.h>

namespace irstep::record {

using namespace llvm;

SmallVectorImpl<Pass*>& passesOf(PMDataManager& manager) {
  struct Access : PMDataManager {
    static SmallVectorImpl<Pass*>& of(PMDataManager& manager) {
      return manager.*&Access::PassVector;
    }
  };
  return Access::of(manager);
}

ArrayRef<PMDataManager*> managersOf(PMTopLevelManager& top) {
  struct Access : PMTopLevelManager {
    static ArrayRef<PMDataManager*> of(PMTopLevelManager& top) {
      return top.*&Access::PassManagers;
    }
  };
  return Access::of(top);
}

std::string nameOf(const Pass& pass) {
  if (const PassInfo* info = Pass::lookupPassInfo(pass.getPassID()))
    return info->getPassArgument().str();
  std::string name = pass.getPassName().lower();
  std::ranges::replace_if(name, std::not_fn(isAlnum), '-');
  return name;
}

} // namespace irstep::record
