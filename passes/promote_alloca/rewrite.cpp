// Replaces an alloca's memory by a vector value. Each block is rewritten on its own, from a
// stand-in for the vector that it starts with; then the stand-ins are joined up in SSA form.
//
// The order of the blocks, and what is folded on the way, decide the exact instructions. Both are
// chosen so that the result can be compared with LLVM's line by line.

#include "core/decision/stock_fault.h"
#include "passes/promote_alloca/plan.h"
#include "passes/promote_alloca/rules.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include <fmt/format.h>

namespace irstep::passes::promote_alloca {

using namespace llvm;

namespace {

/// The vector at the two ends of a block. The handles follow a load that is replaced later.
struct BlockState {
  SmallVector<Instruction*> accesses;
  /// Null if the block never needs the vector that it starts with.
  Instruction* standIn = nullptr;
  WeakTrackingVH atStart;
  /// Null until the block writes.
  WeakTrackingVH latest;
};

/// Such an access is undefined or does nothing, whatever its other operands are.
bool accessesOnlyPoison(const Instruction& instruction) {
  if (const Value* address = getLoadStorePointerOperand(&instruction))
    return isa<PoisonValue>(address);
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->onlyAccessesArgMemory() && !call->doesNotAccessMemory() &&
         all_of(call->args(), [](const Value* argument) {
           return !argument->getType()->isPtrOrPtrVectorTy() || isa<PoisonValue>(argument);
         });
}

/// The instructions that have an effect, or that one which has depends on.
SmallPtrSet<const Value*, 32> liveInstructionsOf(Function& function) {
  SmallPtrSet<const Value*, 32> live;
  SmallVector<const Instruction*> pending;
  for (const BasicBlock& block : function)
    for (const Instruction& instruction : block) {
      const bool isVoid = accessesOnlyPoison(instruction);
      if (isVoid && isa<LoadInst, StoreInst>(instruction))
        break; // No defined run gets past it.
      if (!isVoid && !wouldInstructionBeTriviallyDead(&instruction) &&
          live.insert(&instruction).second)
        pending.push_back(&instruction);
    }
  while (!pending.empty())
    for (const Value* operand : pending.pop_back_val()->operands())
      if (isa<Instruction>(operand) && live.insert(operand).second)
        pending.push_back(cast<Instruction>(operand));
  return live;
}

class Rewriter {
public:
  Rewriter(const Plan& plan, decision::Log& log)
      : plan_(plan), log_(log), type_(plan.type), layout_(plan.alloca->getDataLayout()),
        builder_(type_->getContext(), InstSimplifyFolder(layout_)) {}

  void run() {
    for (Instruction* access : plan_.accesses)
      blocks_[access->getParent()].accesses.push_back(access);
    blocks_[plan_.alloca->getParent()].latest = makeUninitialized();

    for (BlockState& state : make_second_range(blocks_)) {
      block_ = &state;
      sort(state.accesses, [](auto* one, auto* other) { return one->comesBefore(other); });
      for (Instruction* access : state.accesses)
        rewriteAndWatch(*access);
    }
    joinBlocks();

    for (Instruction* access : plan_.accesses)
      access->eraseFromParent();
    cutWrappingIndexes();
    for (const WeakVH& leftover : reverse(plan_.leftovers))
      if (leftover) {
        leftover->dropDroppableUses();
        cast<Instruction>(leftover)->eraseFromParent();
      }
    plan_.alloca->eraseFromParent();
  }

private:
  /// Frozen, because fresh memory holds arbitrary bits, which must not poison their neighbours
  /// when the vector is cast.
  Instruction* anyVectorBefore(Instruction& place) const {
    return cast<Instruction>(IRBuilder<>(&place).CreateFreeze(PoisonValue::get(type_)));
  }

  Value* makeUninitialized() {
    Instruction* place = plan_.alloca;
    while (isa<AllocaInst>(place))
      place = place->getNextNode();
    Instruction* vector = anyVectorBefore(*place);
    vector->takeName(plan_.alloca);
    return vector;
  }

  Value* currentVector() {
    if (block_->latest)
      return block_->latest;
    if (!block_->standIn) {
      block_->standIn = anyVectorBefore(*builder_.GetInsertPoint());
      // Each clash of names advances the function's suffix counter. With a name here, later values
      // and blocks get the suffixes that they get after LLVM's pass.
      block_->standIn->setName("promotealloca.start");
    }
    return block_->standIn;
  }

  void joinBlocks() {
    SSAUpdater updater;
    updater.Initialize(type_, "promotealloca");
    for (auto& [block, state] : blocks_)
      if (state.latest)
        updater.AddAvailableValue(block, state.latest);

    // A block may end with a stand-in, which the updater then keeps handing out. So none is erased
    // until all have their values.
    const auto resolve = [&](BlockState& state) {
      const bool unreachableCycle = state.atStart == state.standIn;
      state.standIn->replaceAllUsesWith(unreachableCycle ? PoisonValue::get(type_)
                                                         : &*state.atStart);
    };
    for (auto& [block, state] : blocks_)
      if (state.standIn) {
        state.atStart = updater.GetValueInMiddleOfBlock(block);
        resolve(state);
      }
    for (BlockState& state : make_second_range(blocks_))
      if (state.standIn) {
        resolve(state);
        state.standIn->eraseFromParent();
      }
  }

  /// It is computed once, where the address was.
  Value* indexOf(Value* pointer) {
    auto* address = dyn_cast<GetElementPtrInst>(pointer->stripPointerCasts());
    if (!address)
      return builder_.getInt32(0);
    WeakTrackingVH& value = indexValues_[address];
    if (value)
      return value;

    const ElementIndex index = plan_.indexes.lookup(address);
    IRBuilder<> builder(address);
    const auto number = [&](std::int64_t wide) {
      return builder.getInt32(static_cast<std::uint32_t>(wide));
    };
    if (!index.variable)
      return value = index.constant == 0
                         ? number(0)
                         : ConstantInt::getSigned(layout_.getIndexType(address->getType()),
                                                  index.constant);
    value = builder.CreateSExtOrTrunc(index.variable, builder.getInt32Ty());
    if (index.scale != 1)
      value = builder.CreateMul(value, number(index.scale));
    if (index.constant != 0)
      value = builder.CreateAdd(value, number(index.constant));
    // An earlier promotion may have made a constant of the variable, and then the accesses fold.
    if (const auto* known = dyn_cast<ConstantInt>(value);
        known && plan_.allowedToWrap.contains(address) && plan_.indexBits < 32) {
      const std::uint64_t low = known->getValue().getLoBits(plan_.indexBits).getZExtValue();
      if (!known->equalsInt(low) && low < type_->getNumElements() && reportWrap(*address))
        value = builder.getInt32(low);
    }
    return value;
  }

  /// The same bits as another type. Pointers cannot be bitcast, so they pass through integers.
  Value* reinterpret(Value* value, Type* type) {
    if (value->getType()->isPtrOrPtrVectorTy())
      value = builder_.CreatePtrToInt(value, layout_.getIntPtrType(value->getType()));
    if (!type->isPtrOrPtrVectorTy())
      return builder_.CreateBitCast(value, type);
    return builder_.CreateIntToPtr(builder_.CreateBitCast(value, layout_.getIntPtrType(type)),
                                   type);
  }

  [[nodiscard]] unsigned bitsOf(Type* type) const { return layout_.getTypeSizeInBits(type); }

  [[nodiscard]] bool coversAll(Type* access, const Value* index) const {
    const auto* constant = dyn_cast<Constant>(index);
    return constant && constant->isNullValue() && bitsOf(access) == bitsOf(type_);
  }

  [[nodiscard]] FixedVectorType* partCoveredBy(Type* access) const {
    Type* element = type_->getElementType();
    return FixedVectorType::get(element, bitsOf(access) / bitsOf(element));
  }

  void rewriteAccess(Instruction& access) {
    builder_.SetInsertPoint(&access);
    if (auto* load = dyn_cast<LoadInst>(&access))
      replace(access, read(*load));
    else if (auto* store = dyn_cast<StoreInst>(&access))
      block_->latest = write(*store);
    else if (auto* fill = dyn_cast<MemSetInst>(&access))
      block_->latest = repeat(fill->getValue());
    else if (auto* copy = dyn_cast<MemTransferInst>(&access))
      block_->latest = shuffle(*copy);
    else
      replace(access, plan_.sizes.lookup(&access));
  }

  void rewriteAndWatch(Instruction& access) {
    const Instruction* before = access.getPrevNode();
    rewriteAccess(access);
    if (!plan_.wrapping.contains(&access))
      return;
    for (Instruction* made = access.getPrevNode(); made != before; made = made->getPrevNode())
      if (isa<ExtractElementInst, InsertElementInst>(made) &&
          !isa<Constant>(made->getOperand(made->getNumOperands() - 1)))
        wrapping_[getLoadStorePointerOperand(&access)].push_back(made);
  }

  /// Only where the poison of an index that is out of range could be observed.
  void cutWrappingIndexes() {
    if (wrapping_.empty())
      return;
    const auto live = liveInstructionsOf(*plan_.alloca->getFunction());
    for (auto& [address, users] : wrapping_) {
      erase_if(users, [&](const Instruction* user) { return !live.contains(user); });
      if (users.empty() || !reportWrap(*address))
        continue;
      for (Instruction* user : users) {
        // An index of a wide piece has lost its low bits already.
        const auto* vector = cast<FixedVectorType>(user->getOperand(0)->getType());
        const unsigned lost = Log2_32(type_->getNumElements() / vector->getNumElements());
        Use& index = user->getOperandUse(user->getNumOperands() - 1);
        index = IRBuilder<>(user).CreateAnd(
            index, maskTrailingOnes<std::uint32_t>(plan_.indexBits - lost));
      }
    }
  }

  /// Tells whether the index is to be cut.
  bool reportWrap(const Value& address) {
    const std::string name = log_.nameOf(address);
    if (!log_.isOn(rules::wrappingIndex)) {
      log_.note(
          rules::wrappingIndex, &address,
          fmt::format(
              "With this rule off, as in LLVM, the vector gives poison where {} wraps around.",
              name));
      return false;
    }
    log_.accept(
        rules::wrappingIndex, &address,
        fmt::format(
            "{} may wrap around, so its index keeps only the low {} bits, as the address does.",
            name, plan_.indexBits),
        {decision::stockFault(fmt::format("gives poison where {} wraps around, which is wrong: "
                                          "without inbounds, element {} of {} is element 0",
                                          name, std::uint64_t(1) << plan_.indexBits, plan_.name))});
    return true;
  }

  /// In unreachable code, a load may be stored before it is made, and so be its own value.
  static void replace(Instruction& access, Value* value) {
    access.replaceAllUsesWith(value == &access ? PoisonValue::get(access.getType()) : value);
  }

  Value* read(LoadInst& load) {
    Value* vector = currentVector();
    Value* index = indexOf(load.getPointerOperand());
    Type* type = load.getType();
    if (coversAll(type, index))
      return reinterpret(vector, type);
    if (!type->isVectorTy())
      return builder_.CreateBitOrPointerCast(builder_.CreateExtractElement(vector, index), type);

    FixedVectorType* partType = partCoveredBy(type);
    const unsigned count = partType->getNumElements();
    if (!isa<ConstantInt>(index) && plan_.pieces.contains(&load)) {
      // Each variable index is costly on the GPU, and this way needs only one.
      Value* pieces = reinterpret(vector, FixedVectorType::get(builder_.getIntNTy(bitsOf(type)),
                                                               type_->getNumElements() / count));
      Value* which = builder_.CreateLShr(index, Log2_32(count));
      return reinterpret(builder_.CreateExtractElement(pieces, which), type);
    }
    Value* part = PoisonValue::get(partType);
    for (unsigned lane = 0; lane < count; ++lane) {
      Value* from = builder_.CreateAdd(index, ConstantInt::get(index->getType(), lane));
      part = builder_.CreateInsertElement(part, builder_.CreateExtractElement(vector, from), lane);
    }
    return reinterpret(part, type);
  }

  Value* write(StoreInst& store) {
    Value* index = indexOf(store.getPointerOperand());
    Value* value = store.getValueOperand();
    if (plan_.frozen.contains(&store))
      value = builder_.CreateFreeze(value);
    if (coversAll(value->getType(), index))
      return reinterpret(value, type_);
    if (!value->getType()->isVectorTy()) {
      value = builder_.CreateBitOrPointerCast(value, type_->getElementType());
      return builder_.CreateInsertElement(currentVector(), value, index);
    }

    FixedVectorType* partType = partCoveredBy(value->getType());
    Value* part = reinterpret(value, partType);
    Value* vector = currentVector();
    const unsigned count = std::min(partType->getNumElements(), type_->getNumElements());
    for (unsigned lane = 0; lane < count; ++lane) {
      Value* to = builder_.CreateAdd(index, ConstantInt::get(index->getType(), lane));
      vector = builder_.CreateInsertElement(vector, builder_.CreateExtractElement(part, lane), to);
    }
    return vector;
  }

  Value* repeat(Value* byte) {
    Type* element = type_->getElementType();
    const unsigned bytes = bitsOf(element) / 8;
    Value* bits = bytes == 1 ? byte : builder_.CreateVectorSplat(bytes, byte);
    return builder_.CreateVectorSplat(type_->getNumElements(), reinterpret(bits, element));
  }

  Value* shuffle(const MemTransferInst& copy) {
    const std::int64_t size = type_->getNumElements();
    const std::int64_t from = plan_.indexes.lookup(copy.getRawSource()).constant;
    const std::int64_t to = plan_.indexes.lookup(copy.getRawDest()).constant;
    const std::uint64_t count = cast<ConstantInt>(copy.getLength())->getLimitedValue() /
                                (bitsOf(type_->getElementType()) / 8);
    SmallVector<int> mask;
    for (std::int64_t lane = 0; lane < size; ++lane) {
      const bool written = to >= 0 && lane >= to && std::cmp_less(lane - to, count);
      const std::int64_t source = written ? from + (lane - to) : lane;
      const bool outside = written && (from < 0 || source >= size);
      mask.push_back(outside ? PoisonMaskElem : static_cast<int>(source));
    }
    return builder_.CreateShuffleVector(currentVector(), mask);
  }

  const Plan& plan_;
  decision::Log& log_;
  FixedVectorType* type_;
  const DataLayout& layout_;
  IRBuilder<InstSimplifyFolder> builder_;
  MapVector<BasicBlock*, BlockState> blocks_;
  BlockState* block_ = nullptr;
  DenseMap<const Value*, WeakTrackingVH> indexValues_;
  /// For each address that may wrap, what inserts or extracts at its index.
  MapVector<const Value*, SmallVector<Instruction*>> wrapping_;
};

} // namespace

void rewrite(const Plan& plan, decision::Log& log) {
  Rewriter(plan, log).run();
}

} // namespace irstep::passes::promote_alloca
