#include "core/hunt/pinning.h"

#include "core/check/model/memory.h"
#include "core/check/model/text.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace irstep::hunt {
namespace {

using namespace llvm;

/// Each costs a reading of the module.
constexpr std::size_t mostSingleUses = 16;

Constant* numberOf(StringRef text, Type& type) {
  if (!type.isIntegerTy() && !type.isFloatingPointTy())
    return nullptr;
  const std::optional<APInt> bits = expectedToOptional(check::parseNumber(text, type));
  return bits ? ConstantExpr::getBitCast(ConstantInt::get(type.getContext(), *bits), &type)
              : nullptr;
}

/// Other instructions with constant operands stay, since the fault may need them.
void foldFrom(ArrayRef<Use*> uses, Constant& number, Function& function) {
  SetVector<User*> pending;
  for (Use* use : uses) {
    // A phi has one entry for each edge from a block, and those must agree.
    if (auto* phi = dyn_cast<PHINode>(use->getUser()))
      phi->setIncomingValueForBlock(phi->getIncomingBlock(*use), &number);
    use->set(&number);
    pending.insert(use->getUser());
  }
  SetVector<BasicBlock*> decided;
  while (!pending.empty()) {
    auto* user = cast<Instruction>(pending.pop_back_val());
    if (user->isTerminator()) {
      decided.insert(user->getParent());
    } else if (Constant* folded = ConstantFoldInstruction(user, function.getDataLayout())) {
      pending.insert_range(user->users());
      user->replaceAllUsesWith(folded);
      user->eraseFromParent();
    }
  }
  if (count_if(decided, [](BasicBlock* block) { return ConstantFoldTerminator(block); }) != 0)
    EliminateUnreachableBlocks(function);
}

} // namespace

std::vector<std::string> pinArgument(const std::string& module, const std::string& function,
                                     const report::InputValue& given) {
  // The value may be that of one work-item.
  const StringRef name = StringRef(given.name).rsplit('@').first;
  std::vector<std::string> forms;
  // Turn 0 is for all uses, and each later one for one of them.
  for (std::size_t turn = 0, turns = 1; turn < turns; ++turn) {
    LLVMContext context;
    SMDiagnostic complaint;
    const std::unique_ptr<Module> code = parseAssemblyString(module, complaint, context);
    Function* entry = code ? code->getFunction(function) : nullptr;
    if (entry == nullptr)
      break;
    Argument* argument =
        find_if(entry->args(), [&](const Argument& each) { return check::nameOf(each) == name; });
    Constant* number =
        argument != entry->arg_end() ? numberOf(given.value, *argument->getType()) : nullptr;
    if (number == nullptr)
      break;
    const SmallVector<Use*> uses(make_pointer_range(argument->uses()));
    turns = uses.size() > 1 ? 1 + std::min(uses.size(), mostSingleUses) : 1;
    const unsigned before = entry->getInstructionCount();
    foldFrom(turn == 0 ? ArrayRef(uses) : ArrayRef(uses[turn - 1]), *number, *entry);
    if (entry->getInstructionCount() < before) {
      raw_string_ostream out(forms.emplace_back());
      code->print(out, nullptr, /*ShouldPreserveUseListOrder=*/true);
    }
  }
  return forms;
}

} // namespace irstep::hunt
