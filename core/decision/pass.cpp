#include "core/decision/pass.h"

#include <llvm/Support/CommandLine.h>

namespace irstep::decision {

template <typename Value>
Value& stockFlag(llvm::StringRef name) {
  auto* flag = dynamic_cast<llvm::cl::opt<Value>*>(llvm::cl::getRegisteredOptions().lookup(name));
  if (!flag)
    llvm::reportFatalInternalError("this LLVM has no flag -" + name + " of the expected type");
  return flag->getValue();
}

template bool& stockFlag<bool>(llvm::StringRef);
template int& stockFlag<int>(llvm::StringRef);
template unsigned& stockFlag<unsigned>(llvm::StringRef);
template std::string& stockFlag<std::string>(llvm::StringRef);

} // namespace irstep::decision
