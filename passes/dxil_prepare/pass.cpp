// Readies a module for DXIL, which is the IR of LLVM 3.7: its pointers are typed, and it knows
// fewer attributes and kinds of metadata.

#include "passes/dxil_prepare/rewrites.h"
#include "passes/dxil_prepare/rules.h"
#include "passes/table.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <fmt/format.h>

namespace irstep::passes {
namespace dxil {
namespace {

using namespace llvm;
using decision::Log;

constexpr auto allowedMetadata =
    std::to_array<StringRef>({"DIAssignID", "range", "alias.scope", "noalias", "dx.nonuniform",
                              "dx.controlflow.hints", "dx.precise"});

bool stripMetadata(Instruction& instruction, Log& log) {
  SmallVector<std::pair<unsigned, MDNode*>> attached;
  instruction.getAllMetadataOtherThanDebugLoc(attached);
  if (attached.empty())
    return false;
  SmallVector<StringRef> names;
  instruction.getContext().getMDKindNames(names);
  SmallVector<unsigned> keptKinds;
  std::vector<std::string> kept;
  std::vector<std::string> removed;
  decision::Facts facts;
  for (const unsigned kind : make_first_range(attached)) {
    const bool stays = is_contained(allowedMetadata, names[kind]);
    const std::string& name = (stays ? kept : removed).emplace_back("!" + names[kind].str());
    facts.push_back({name,
                     stays ? "kept" : "removed",
                     "Allowed in DXIL",
                     {},
                     stays ? decision::Verdict::Passed : decision::Verdict::Failed});
    if (stays)
      keptKinds.push_back(kind);
  }
  if (removed.empty()) {
    log.refuse(instructionMetadata, &instruction,
               fmt::format("Kept: DXIL allows {}.", fmt::join(kept, ", ")), facts);
    return false;
  }
  if (!log.apply(instructionMetadata, &instruction,
                 fmt::format("Removed: {}, which DXIL does not allow on an instruction.",
                             fmt::join(removed, ", ")),
                 facts))
    return false;
  instruction.dropUnknownNonDebugMetadata(keptKinds);
  return true;
}

bool prepareBody(Function& function, Pointees& pointees, Log& log) {
  bool changed = false;
  SmallVector<Instruction*> recastLoads;
  for (Instruction& instruction : instructions(function)) {
    changed |= stripMetadata(instruction, log);
    if (auto* call = dyn_cast<CallBase>(&instruction))
      changed |= stripNewerAttributes(*call, log);
    if (castPointerOf(instruction, pointees, log)) {
      changed = true;
      if (isa<LoadInst>(instruction))
        recastLoads.push_back(&instruction);
    }
  }
  // LLVM's pass leaves such loads unnamed. Until here, reasons still needed their names.
  for (Instruction* load : recastLoads)
    load->setName("");
  return changed;
}

bool lowerModuleFlags(Module& module, Log& log) {
  NamedMDNode* flags = module.getModuleFlagsMetadata();
  bool changed = false;
  for (unsigned index = 0; flags && index < flags->getNumOperands(); ++index) {
    const MDNode& flag = *flags->getOperand(index);
    const auto* number = mdconst::extract<ConstantInt>(flag.getOperand(0));
    const std::uint64_t behaviour = number->getZExtValue();
    const std::string key = cast<MDString>(flag.getOperand(1))->getString().str();
    const decision::Facts facts{{"Flag", key}, {"Behaviour", std::to_string(behaviour)}};
    if (behaviour <= Module::AppendUnique) {
      log.refuse(
          moduleFlags, {},
          fmt::format("The flag \"{}\" is kept: LLVM 3.7 knows its behaviour, {}.", key, behaviour),
          facts);
    } else if (log.apply(moduleFlags, {},
                         fmt::format("The flag \"{}\" becomes a Warning (2): its behaviour is {}, "
                                     "and LLVM 3.7 knows only 1 to 6.",
                                     key, behaviour),
                         facts)) {
      Metadata* warning =
          ConstantAsMetadata::get(ConstantInt::get(number->getType(), Module::Warning));
      flags->setOperand(index, MDNode::get(module.getContext(),
                                           {warning, flag.getOperand(1), flag.getOperand(2)}));
      changed = true;
    }
  }
  // LLVM's pass lists changed flags last, which decides how all nodes are numbered.
  if (changed) {
    module.removeNamedMDNode(flags);
    module.insertNamedMDNode(flags);
  }
  return changed;
}

bool removeRootSignatures(Module& module, Log& log) {
  NamedMDNode* signatures = module.getNamedMetadata("dx.rootsignatures");
  if (!signatures) {
    log.refuse(rootSignatures, {}, "Nothing to remove: the module has no !dx.rootsignatures.");
    return false;
  }
  if (!log.apply(rootSignatures, {},
                 "!dx.rootsignatures is removed: root signatures are stored beside the DXIL, not "
                 "in it.",
                 {{"Root signatures", std::to_string(signatures->getNumOperands())}}))
    return false;
  signatures->eraseFromParent();
  return true;
}

bool run(Module& module, Log& log) {
  Pointees pointees = inferPointees(module);
  bool changed = false;
  // Bodies come first: a call may have `immarg` or `speculatable` only while its callee does.
  for (Function& function : module)
    changed |= prepareBody(function, pointees, log);
  for (Function& function : module) {
    changed |= stripNewerAttributes(function, log);
    changed |= stripStringAttributes(function, log);
  }
  changed |= lowerModuleFlags(module, log);
  changed |= removeRootSignatures(module, log);
  return changed;
}

} // namespace
} // namespace dxil

const decision::PassDefinition dxilPrepare{
    .name = "irstep-dxil-prepare",
    .description = "Readies a module for DXIL, the typed-pointer IR of LLVM 3.7",
    .run = &dxil::run,
    .rules = dxil::rules,
    .alias = "dxil-prepare"};

} // namespace irstep::passes
