#include "core/record/explain/copies.h"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace irstep::record {

using namespace llvm;

Function& copyOf(Function& original, ValueToValueMapTy& copies) {
  Function* copy = Function::Create(original.getFunctionType(), original.getLinkage(),
                                    original.getAddressSpace(), original.getName() + ".twin",
                                    original.getParent());
  copy->copyAttributesFrom(&original);
  copy->copyMetadata(&original, 0);
  for (auto [argument, twin] : zip(original.args(), copy->args())) {
    twin.setName(argument.getName());
    copies[&argument] = &twin;
  }
  SmallVector<BasicBlock*> blocks;
  for (const BasicBlock& block : original)
    copies[&block] = blocks.emplace_back(CloneBasicBlock(&block, copies, "", copy, nullptr, false));
  remapInstructionsInBlocks(blocks, copies);
  // The order of uses decides the order of a block's predecessors, and so of a new phi's operands.
  for (const auto& [value, copied] : copies) {
    if (!isa<Instruction, Argument, BasicBlock>(value) || !value->hasNUsesOrMore(2))
      continue;
    DenseMap<const Use*, std::size_t> ranks;
    for (const auto& [rank, use] : enumerate(value->uses()))
      if (isa<Instruction>(use.getUser()))
        ranks[&cast<User>(copies.lookup(use.getUser()))->getOperandUse(use.getOperandNo())] = rank;
    copied->sortUseList([&](const Use& one, const Use& other) {
      return ranks.lookup(&one) < ranks.lookup(&other);
    });
  }
  return *copy;
}

void eraseCopy(Function& copy) {
  Module& module = *copy.getParent();
  copy.dropAllReferences();
  module.getFunctionList().erase(copy.getIterator(), module.end());
}

} // namespace irstep::record
