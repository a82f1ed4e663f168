// Memory keeps each lane of a stored vector apart, so a poison lane harms no other. An element of
// the promoted vector is poison as a whole. That shows only if a store puts several lanes in one
// element, and a load then takes a part of that element as a lane.
//
// So this is a liveness analysis: going backwards, it tracks the elements that such a load may read
// before they are overwritten.

#include "passes/promote_alloca/plan.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>

namespace irstep::passes::promote_alloca {

using namespace llvm;

namespace {

class MergedLanes {
public:
  explicit MergedLanes(const Plan& plan)
      : plan_(plan), layout_(plan.alloca->getDataLayout()), size_(plan.type->getNumElements()),
        elementBits_(bitsOf(plan.type->getElementType())) {}

  SmallPtrSet<const Instruction*, 4> run() {
    for (Instruction* access : plan_.accesses)
      if (auto* store = dyn_cast<StoreInst>(access);
          store && spreadsPoison(*store->getValueOperand()))
        merging_.insert(store);
    if (merging_.empty())
      return {};

    for (const Instruction* access : plan_.accesses)
      accesses_[access->getParent()].push_back(access);
    for (auto& [block, accesses] : accesses_) {
      sort(accesses, [](auto* one, auto* other) { return one->comesBefore(other); });
      dropLoadsOfStoredValue(accesses);
      pending_.insert(block);
    }
    while (!pending_.empty())
      visit(*pending_.pop_back_val());
    return seen_;
  }

private:
  [[nodiscard]] std::uint64_t bitsOf(Type* type) const { return layout_.getTypeSizeInBits(type); }

  [[nodiscard]] bool splitsElements(Type* type) const {
    return bitsOf(type->getScalarType()) % elementBits_ != 0;
  }

  /// Whether its cast to elements can make poison of bits that were not.
  [[nodiscard]] bool spreadsPoison(Value& value) const {
    Type* type = value.getType();
    if (!splitsElements(type) || isa<UndefValue>(value) || isGuaranteedNotToBePoison(&value))
      return false;
    // Lanes that were cut from one wider lane are poison together.
    if (const auto* cut = dyn_cast<BitCastInst>(&value))
      return splitsElements(cut->getSrcTy()) || elementBits_ % type->getScalarSizeInBits() != 0;
    auto* constant = dyn_cast<Constant>(&value);
    if (!constant || type->isPtrOrPtrVectorTy())
      return true;
    // Folding gives a poison lane some value.
    auto* elements = FixedVectorType::get(IntegerType::get(type->getContext(), elementBits_),
                                          bitsOf(type) / elementBits_);
    return !isa_and_nonnull<ConstantDataVector, ConstantAggregateZero>(
        ConstantFoldCastOperand(Instruction::BitCast, constant, elements, layout_));
  }

  [[nodiscard]] bool coversAll(const Instruction& access) const {
    const ElementIndex index = plan_.indexes.lookup(getLoadStorePointerOperand(&access));
    return !index.variable && index.constant == 0 &&
           bitsOf(getLoadStoreType(&access)) == bitsOf(plan_.type);
  }

  /// If all is stored and then loaded as the same type in one block, the two casts cancel.
  void dropLoadsOfStoredValue(SmallVector<const Instruction*>& accesses) const {
    SmallVector<const Instruction*> kept;
    Type* stored = nullptr;
    for (const Instruction* access : accesses) {
      if (isa<StoreInst>(access) && coversAll(*access) && !isa<Constant>(access->getOperand(0)))
        stored = getLoadStoreType(access);
      else if (isa<StoreInst, MemIntrinsic>(access))
        stored = nullptr;
      if (!isa<LoadInst>(access) || access->getType() != stored || !coversAll(*access))
        kept.push_back(access);
    }
    accesses = std::move(kept);
  }

  /// The elements that an access may touch.
  [[nodiscard]] BitVector elementsAt(const Value* address, std::uint64_t count) const {
    const ElementIndex index = plan_.indexes.lookup(address);
    BitVector elements(size_, static_cast<bool>(index.variable));
    if (index.constant >= 0 && index.constant < size_)
      elements.set(index.constant,
                   index.constant + std::min<std::uint64_t>(count, size_ - index.constant));
    return elements;
  }

  [[nodiscard]] BitVector elementsOf(const Instruction& access) const {
    return elementsAt(getLoadStorePointerOperand(&access),
                      bitsOf(getLoadStoreType(&access)) / elementBits_);
  }

  void stepBackOverCopy(const MemTransferInst& copy, BitVector& live) const {
    BitVector moved =
        elementsAt(copy.getRawDest(),
                   cast<ConstantInt>(copy.getLength())->getLimitedValue() / (elementBits_ / 8));
    moved &= live;
    live.reset(moved);
    const std::int64_t distance = plan_.indexes.lookup(copy.getRawSource()).constant -
                                  plan_.indexes.lookup(copy.getRawDest()).constant;
    for (const unsigned element : moved.set_bits())
      if (const std::int64_t source = element + distance; source >= 0 && source < size_)
        live.set(source);
  }

  void stepBackOver(const Instruction& access, BitVector& live) {
    if (isa<LoadInst>(access)) {
      if (splitsElements(access.getType()) && !access.use_empty())
        live |= elementsOf(access);
    } else if (const auto* store = dyn_cast<StoreInst>(&access)) {
      const BitVector written = elementsOf(access);
      if (merging_.contains(store) && live.anyCommon(written))
        seen_.insert(store);
      if (!plan_.indexes.lookup(store->getPointerOperand()).variable)
        live.reset(written);
    } else if (const auto* copy = dyn_cast<MemTransferInst>(&access)) {
      stepBackOverCopy(*copy, live);
    } else if (isa<MemSetInst>(access)) {
      live.reset();
    }
  }

  void visit(const BasicBlock& block) {
    BitVector live = liveAtEnd_.lookup(&block);
    live.resize(size_);
    if (const auto* found = accesses_.find(&block); found != accesses_.end())
      for (const Instruction* access : reverse(found->second))
        stepBackOver(*access, live);
    for (const BasicBlock* earlier : predecessors(&block))
      if (BitVector& known = liveAtEnd_[earlier]; live.test(known)) {
        known |= live;
        pending_.insert(earlier);
      }
  }

  const Plan& plan_;
  const DataLayout& layout_;
  std::int64_t size_;
  std::uint64_t elementBits_;
  MapVector<const BasicBlock*, SmallVector<const Instruction*>> accesses_;
  DenseMap<const BasicBlock*, BitVector> liveAtEnd_;
  SetVector<const BasicBlock*> pending_;
  SmallPtrSet<const Instruction*, 4> merging_;
  /// Those of `merging_` that a load can tell from memory.
  SmallPtrSet<const Instruction*, 4> seen_;
};

} // namespace

SmallPtrSet<const Instruction*, 4> storesThatSpreadPoison(const Plan& plan) {
  return MergedLanes(plan).run();
}

} // namespace irstep::passes::promote_alloca
