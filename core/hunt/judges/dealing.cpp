#include "core/hunt/judges/judge.h"

#include <llvm/ADT/IntEqClasses.h>
#include <llvm/IR/InstIterator.h>

namespace irstep::hunt {
namespace {

using namespace llvm;
using trace::UnitId;

/// The emulator runs the machine code of a callee only if that was judged to be right, so whoever
/// judges a function has to judge all that it may call. The globals stand for any pointer.
void joinCallers(record::Recorder& recorder, IntEqClasses& groups, std::size_t units) {
  const auto numberOf = [&](const Function* function) -> unsigned {
    const std::optional<UnitId> unit = function ? recorder.unitOf(*function) : std::nullopt;
    return unit && unsigned(*unit) < units ? unsigned(*unit) : unsigned(UnitId::Globals);
  };
  for (const Function& function : recorder.module()) {
    if (!function.isDeclaration() && function.hasAddressTaken())
      groups.join(numberOf(&function), numberOf(nullptr));
    for (const Instruction& instruction : instructions(function))
      if (const auto* call = dyn_cast<CallBase>(&instruction); call && !call->isInlineAsm())
        if (const Function* callee = call->getCalledFunction(); !callee || !callee->isDeclaration())
          groups.join(numberOf(&function), numberOf(callee));
  }
}

} // namespace

std::vector<std::uint32_t> dealUnits(record::Recorder& recorder, const Share& share) {
  const std::size_t units = share.weights.size();
  IntEqClasses groups(units);
  if (units != 0 && share.keepsCallsTogether)
    joinCallers(recorder, groups, units);
  groups.compress();
  std::vector<std::pair<std::uint64_t, unsigned>> heaviest(groups.getNumClasses());
  for (unsigned unit = 0; unit < units; ++unit)
    heaviest[groups[unit]] = {heaviest[groups[unit]].first + share.weights[unit], groups[unit]};
  std::ranges::sort(heaviest, std::greater());

  std::vector<std::uint64_t> loads(share.count);
  std::vector<std::uint32_t> ownerOfGroup(heaviest.size());
  for (const auto& [weight, group] : heaviest) {
    const auto idlest = std::ranges::min_element(loads);
    *idlest += weight;
    ownerOfGroup[group] = idlest - loads.begin();
  }
  std::vector<std::uint32_t> owners(units);
  for (unsigned unit = 0; unit < units; ++unit)
    owners[unit] = ownerOfGroup[groups[unit]];
  return owners;
}

} // namespace irstep::hunt
