#include "passes/bank_checker/bank_checker.h"
#include "passes/observers/observers.h"
#include "passes/table.h"

namespace irstep::passes {

decision::ObserverTable observers() {
  static constexpr std::array all{&classicBanks, &sgprCopies, &bankChecker};
  return all;
}

} // namespace irstep::passes
