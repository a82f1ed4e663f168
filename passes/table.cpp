#include "passes/table.h"

namespace irstep::passes {

decision::PassTable table() {
  static const std::vector<const decision::PassDefinition*> all{};
  return all;
}

} // namespace irstep::passes
