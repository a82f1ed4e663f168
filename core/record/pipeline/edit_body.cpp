#include "core/record/pipeline/edit_text.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ValueSymbolTable.h>

namespace irstep::record {
namespace {

using namespace llvm;

/// How many deleted instructions in a row are seen through.
constexpr unsigned lookAhead = 32;

/// Whether setting its operands and metadata is enough to turn one into the other.
bool canBecome(const Instruction& old, const Instruction& next) {
  if (old.getName() != next.getName() || !old.isSameOperationAs(&next) ||
      !old.hasSameSubclassOptionalData(&next))
    return false;
  if (const auto* call = dyn_cast<CallBase>(&old);
      call && call->getFunctionType() != cast<CallBase>(next).getFunctionType())
    return false;
  if (const auto* call = dyn_cast<CallInst>(&old))
    return call->getTailCallKind() == cast<CallInst>(next).getTailCallKind();
  if (const auto* pad = dyn_cast<LandingPadInst>(&old))
    return pad->isCleanup() == cast<LandingPadInst>(next).isCleanup();
  if (const auto* choice = dyn_cast<SwitchInst>(&old))
    return all_of(zip(choice->cases(), cast<SwitchInst>(next).cases()), [](const auto& both) {
      return std::get<0>(both).getCaseValue() == std::get<1>(both).getCaseValue();
    });
  return !old.isEHPad() && !isa<CallBrInst, CleanupReturnInst>(old);
}

template <typename Owner>
auto attachmentsOf(const Owner& owner) {
  SmallVector<std::pair<unsigned, MDNode*>> attachments;
  owner.getAllMetadata(attachments);
  return attachments;
}

std::vector<const BasicBlock*> edgesOf(const Function& function) {
  std::vector<const BasicBlock*> edges;
  for (const BasicBlock& block : function) {
    edges.push_back(&block);
    append_range(edges, successors(&block));
    edges.push_back(nullptr);
  }
  return edges;
}

class Merger {
public:
  Merger(Function& written, Function& live) : written_(written), live_(live) {}

  BodyChange merge() {
    const std::vector<const BasicBlock*> edges = edgesOf(live_);
    const auto order = to_vector(make_pointer_range(instructions(live_)));
    mergeHeader();
    pairBlocks();
    pairInstructions();
    redirectUses();
    for (Instruction& next : instructions(written_))
      mergeInstruction(next);
    dropTheRest();
    arrange();
    change_.edgesChanged |= edges != edgesOf(live_);
    change_.changed |=
        change_.edgesChanged || !equal(order, make_pointer_range(instructions(live_)));
    change_.reachesMemory |= change_.edgesChanged;
    return std::move(change_);
  }

private:
  template <typename Object>
  Object* partnerOf(Object* written) const {
    return cast<Object>(partners_.lookup_or(written, written));
  }
  void pair(Value& written, Value& old) {
    partners_[&written] = &old;
    kept_.insert(&old);
  }

  void mergeHeader() {
    change_.changed = live_.getAttributes() != written_.getAttributes() ||
                      live_.getLinkage() != written_.getLinkage() ||
                      live_.getCallingConv() != written_.getCallingConv();
    change_.reachesMemory = change_.changed;
    live_.setLinkage(written_.getLinkage());
    live_.copyAttributesFrom(&written_);
    if (attachmentsOf(live_) != attachmentsOf(written_)) {
      live_.clearMetadata();
      live_.copyMetadata(&written_, 0);
    }
    for (auto [next, old] : zip(written_.args(), live_.args()))
      pair(next, old);
  }

  void pairBlocks() {
    if (written_.empty() || live_.empty())
      return;
    const auto isUnnamed = [](const BasicBlock& block) { return !block.hasName(); };
    for (auto [next, old] :
         zip(make_filter_range(written_, isUnnamed), make_filter_range(live_, isUnnamed)))
      pair(next, old);
    for (BasicBlock& next : written_)
      if (auto* old =
              dyn_cast_or_null<BasicBlock>(live_.getValueSymbolTable()->lookup(next.getName())))
        pair(next, *old);
  }

  void pairInstructions() {
    for (BasicBlock& block : written_) {
      BasicBlock* oldBlock = partnerOf(&block);
      if (oldBlock == &block)
        continue;
      auto cursor = oldBlock->begin();
      for (Instruction& next : block) {
        auto old = cursor;
        for (unsigned passed = 0; old != oldBlock->end() && passed < lookAhead; ++old, ++passed)
          if (canBecome(*old, next)) {
            pair(next, *old);
            cursor = std::next(old);
            break;
          }
      }
    }
  }

  void redirectUses() {
    for (BasicBlock& block : written_)
      for (PHINode& phi : block.phis())
        for (unsigned index = 0; index < phi.getNumIncomingValues(); ++index)
          phi.setIncomingBlock(index, partnerOf(phi.getIncomingBlock(index)));
    for (const auto& [next, old] : partners_)
      if (!next->getType()->isVoidTy())
        next->replaceAllUsesWith(old);
  }

  void mergeInstruction(Instruction& next) {
    Instruction& old = *partnerOf(&next);
    change_.sources[&old] = &next;
    bool altered = &old == &next;
    for (Use& operand : old.operands())
      if (Value* wanted = next.getOperand(operand.getOperandNo()); operand != wanted) {
        operand.set(wanted);
        altered = true;
      }
    if (auto* phi = dyn_cast<PHINode>(&old);
        phi && !equal(phi->blocks(), cast<PHINode>(next).blocks())) {
      phi->copyIncomingBlocks(cast<PHINode>(next).blocks());
      altered = true;
    }
    if (const auto attachments = attachmentsOf(old); attachments != attachmentsOf(next)) {
      for (const auto& [kind, node] : attachments)
        old.setMetadata(kind, nullptr);
      old.copyMetadata(next);
      change_.changed = true;
    }
    change_.changed |= altered;
    change_.reachesMemory |=
        altered && (old.mayReadOrWriteMemory() || any_of(old.operands(), [](const Use& operand) {
                      return operand->getType()->isPtrOrPtrVectorTy() || isa<ConstantExpr>(operand);
                    }));
  }

  /// Before anything moves in, so that its names are free.
  void dropTheRest() {
    for (Instruction& old : instructions(live_))
      old.dropDbgRecords();
    for (Instruction& old : make_early_inc_range(instructions(live_)))
      if (!kept_.contains(&old)) {
        if (!old.use_empty())
          old.replaceAllUsesWith(PoisonValue::get(old.getType()));
        old.eraseFromParent();
        change_.changed = true;
      }
    for (BasicBlock& old : make_early_inc_range(live_))
      if (!kept_.contains(&old)) {
        old.eraseFromParent();
        change_.edgesChanged = true;
      }
    for (auto [next, old] : zip(written_.args(), live_.args()))
      if (next.getName() != old.getName())
        old.setName("");
    for (auto [next, old] : zip(written_.args(), live_.args()))
      old.setName(next.getName());
  }

  void arrange() {
    for (BasicBlock& written : make_early_inc_range(written_)) {
      BasicBlock* block = partnerOf(&written);
      live_.splice(live_.end(), block->getParent(), block->getIterator());
      if (block == &written)
        continue;
      // Debug records would follow an instruction that moves to the one after it.
      SmallVector<std::pair<DbgRecord*, Instruction*>> records;
      for (Instruction& next : written)
        for (DbgRecord& record : make_early_inc_range(next.getDbgRecordRange())) {
          record.removeFromParent();
          records.emplace_back(&record, partnerOf(&next));
        }
      for (Instruction& next : make_early_inc_range(written))
        partnerOf(&next)->moveBefore(*block, block->end());
      for (const auto& [record, instruction] : records)
        block->insertDbgRecordBefore(record, instruction->getIterator());
    }
    written_.deleteBody();
  }

  Function& written_;
  Function& live_;
  DenseMap<Value*, Value*> partners_;
  SmallPtrSet<const Value*, 32> kept_;
  BodyChange change_;
};

} // namespace

BodyChange mergeBody(Function& written, Function& live) {
  return Merger(written, live).merge();
}

} // namespace irstep::record
