#include "passes/table.h"

namespace irstep::passes {

decision::PassTable table() {
  static const std::vector<const decision::PassDefinition*> all{
      &widenConstantLoads, &dxilPrepare,  &promoteAlloca, &regbankSelect,
      &regbankLegalize,    &foldOperands, &srcToTgt,
  };
  return all;
}

decision::ObserverTable observers() {
  static constexpr std::array all{&classicBanks, &sgprCopies, &bankChecker};
  return all;
}

} // namespace irstep::passes
