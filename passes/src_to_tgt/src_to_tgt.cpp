// Makes a rewrite that is written as two functions, @src and @tgt, into a step of a pipeline. It
// can then be shown and checked like any other.

#include "core/text/pair_pass.h"
#include "passes/table.h"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace irstep::passes {
namespace {

using namespace llvm;

constexpr decision::Rule takeBody{
    "src-to-tgt.take-body",
    "@src takes the body and attributes of @tgt, and likewise for other names that end alike, such "
    "as @src2 and @tgt2. Whether that is right is for `check` to say.",
    decision::Rule::Switch::Fixed};
constexpr std::array pairRules{&takeBody};

/// The function keeps its name and its linkage, and takes all else.
void giveBody(Function& source, Function& target) {
  const GlobalValue::LinkageTypes linkage = source.getLinkage();
  source.deleteBody();
  ValueToValueMapTy copies;
  copies[&target] = &source;
  for (Argument& argument : source.args())
    copies[target.getArg(argument.getArgNo())] = &argument;
  SmallVector<ReturnInst*> returns;
  CloneFunctionInto(&source, &target, copies, CloneFunctionChangeType::GlobalChanges, returns);
  source.setLinkage(linkage);
}

bool rewriteSources(Module& module, decision::Log& log) {
  SmallVector<std::pair<Function*, Function*>> pairs;
  for (Function& source : module) {
    StringRef suffix = source.getName();
    if (source.isDeclaration() || !suffix.consume_front("src"))
      continue;
    Function* target = module.getFunction(("tgt" + suffix).str());
    if (target == nullptr || target->isDeclaration())
      continue;
    if (target->getFunctionType() != source.getFunctionType()) {
      module.getContext().emitError("@" + source.getName() + " and @" + target->getName() +
                                    " have different types");
      return false;
    }
    pairs.emplace_back(&source, target);
  }
  if (pairs.empty())
    module.getContext().emitError("the module does not define both @src and @tgt");
  bool changed = false;
  for (const auto& [source, target] : pairs) {
    if (!log.apply(takeBody, source,
                   ("The file gives @" + target->getName() + " as its rewrite.").str()))
      continue;
    giveBody(*source, *target);
    changed = true;
  }
  return changed;
}

} // namespace

const decision::PassDefinition srcToTgt{
    .name = pairPass,
    .description = "Gives @src the body and attributes of @tgt, to check a rewrite",
    .run = &rewriteSources,
    .rules = pairRules};

} // namespace irstep::passes
