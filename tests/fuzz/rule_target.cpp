#include "tests/fuzz/rule_target.h"

#include "passes/regbank_legalize/row.h"

namespace irstep::fuzz {

bool readRules(std::string_view bytes) {
  return !llvm::errorToBool(passes::regbank_legalize::RowTable().read("rules", bytes));
}

} // namespace irstep::fuzz
