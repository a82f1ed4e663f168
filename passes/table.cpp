#include "passes/table.h"

#include "passes/dxil_prepare/pass.h"
#include "passes/fold_operands/pass.h"
#include "passes/promote_alloca/pass.h"
#include "passes/regbank_legalize/pass.h"
#include "passes/regbank_select/regbank_select.h"
#include "passes/widen_constant_loads/pass.h"

namespace irstep::passes {

decision::PassTable table() {
  static const std::vector<const decision::PassDefinition*> all{
      &widenConstantLoads, &dxilPrepare,     &promoteAlloca,
      &regbankSelect,      &regbankLegalize, &foldOperands,
  };
  return all;
}

} // namespace irstep::passes
