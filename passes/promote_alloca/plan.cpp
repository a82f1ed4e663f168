// Decides whether one alloca can be a vector: first its type, then each use, addresses before the
// accesses through them. The first obstacle ends the search.

#include "passes/promote_alloca/plan.h"

#include "core/decision/stock_fault.h"
#include "passes/promote_alloca/rules.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LazyValueInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

#include <fmt/format.h>

namespace irstep::passes::promote_alloca {

using namespace llvm;
using decision::Facts;
using decision::Rule;
using fmt::format;

namespace {

SmallVector<Use*> usesThroughAddresses(AllocaInst& alloca) {
  SmallVector<Use*> uses;
  SmallVector<Value*> pending{&alloca};
  while (!pending.empty())
    for (Use& use : pending.pop_back_val()->uses()) {
      uses.push_back(&use);
      if (isa<GetElementPtrInst>(use.getUser()))
        pending.push_back(use.getUser());
    }
  return uses;
}

/// `%i * 2 + 1`, without the parts that change nothing.
std::string formula(const std::string& variable, std::int64_t scale, std::int64_t constant) {
  if (variable.empty())
    return std::to_string(constant);
  std::string text = scale == 1 ? variable : format("{} * {}", variable, scale);
  return constant == 0 ? text
                       : format("{} {} {}", text, constant < 0 ? '-' : '+', std::abs(constant));
}

std::string howItEscapes(const Instruction& user) {
  if (isa<StoreInst>(user))
    return "its address is itself stored to memory";
  if (const auto* call = dyn_cast<CallBase>(&user)) {
    const Function* callee = call->getCalledFunction();
    return format("its address is passed to {}", callee ? "@" + callee->getName().str() : "a call");
  }
  if (isa<PHINode, SelectInst>(user))
    return format("a {} chooses between its address and another", user.getOpcodeName());
  if (isa<ICmpInst>(user))
    return "its address is compared";
  return format("its address is an operand of {}", user.getOpcodeName());
}

bool mayWritePoison(const Use* use) {
  if (const auto* store = dyn_cast<StoreInst>(use->getUser()))
    return !isGuaranteedNotToBePoison(store->getValueOperand());
  const auto* fill = dyn_cast<MemSetInst>(use->getUser());
  return fill && !isGuaranteedNotToBePoison(fill->getValue());
}

/// Whether the flags along a chain of getelementptr make poison of an address that wraps. A small
/// constant cannot take an offset that fits a signed number all the way around.
bool flagsRuleOutWrap(const Value* address, bool constantIsSmall) {
  bool allHaveFlags = true;
  bool variablesAreSigned = true;
  for (; const auto* link = dyn_cast<GetElementPtrInst>(address);
       address = link->getPointerOperand()) {
    allHaveFlags &=
        link->hasNoUnsignedSignedWrap() || link->hasNoUnsignedWrap() || link->hasAllZeroIndices();
    variablesAreSigned &= link->hasNoUnsignedSignedWrap() || link->hasAllConstantIndices();
  }
  return allHaveFlags || (variablesAreSigned && constantIsSmall);
}

/// Each check returns whether the search goes on.
class Planner {
public:
  Planner(Plan& plan, FunctionAnalysisManager& analyses, const decision::Log& log)
      : plan_(plan), alloca_(*plan.alloca), layout_(alloca_.getDataLayout()), analyses_(analyses),
        log_(log) {}

  void run(const SizeLimit& limit) {
    if (!checkStatic() || !chooseType() || !checkSize(limit))
      return;
    plan_.indexes[&alloca_] = {};
    mayHoldPoison_ = any_of(plan_.uses, mayWritePoison);
    for (Use* use : plan_.uses) {
      at_ = cast<Instruction>(use->getUser());
      operand_ = static_cast<int>(use->getOperandNo());
      if (!checkUse())
        return;
    }
    // A copy has two addresses, and both must have been seen.
    for (MemTransferInst* copy : copies_) {
      at_ = copy;
      operand_ = -1;
      if (!checkCopy(*copy))
        return;
    }
    freezeMergedLanes();
  }

private:
  bool block(const Rule& rule, std::string why, Facts facts = {}) {
    plan_.obstacle = {&rule, at_, operand_, std::move(why), std::move(facts)};
    return false;
  }

  bool requireOn(const Rule& rule, std::string_view need) {
    return log_.isOn(rule) ||
           block(rule, format("{}, and the rule {} is switched off", need, rule.id));
  }

  bool found(const Rule& rule, std::string sentence, Facts facts = {}) {
    plan_.findings.push_back({&rule, at_, operand_, std::move(sentence), std::move(facts)});
    return true;
  }

  bool foundAccess(const Rule& rule, std::string_view need, std::string sentence,
                   Facts facts = {}) {
    plan_.accesses.push_back(at_);
    return requireOn(rule, need) && found(rule, std::move(sentence), std::move(facts));
  }

  [[nodiscard]] std::int64_t bitsOf(Type* type) const {
    return static_cast<std::int64_t>(layout_.getTypeSizeInBits(type).getKnownMinValue());
  }

  [[nodiscard]] std::string textOfIndex(const Value* address) const {
    const ElementIndex index = plan_.indexes.lookup(address);
    return formula(index.variable ? log_.nameOf(*index.variable) : "", index.scale, index.constant);
  }

  bool checkStatic() {
    if (alloca_.isArrayAllocation())
      return block(rules::staticAlloca,
                   format("it has an element count ({}), and only array types are considered",
                          log_.nameOf(*alloca_.getArraySize())));
    return alloca_.isStaticAlloca() ||
           block(rules::staticAlloca, "it is not a fixed slot made once in the entry block");
  }

  bool chooseType() {
    Type* whole = alloca_.getAllocatedType();
    Type* element = whole;
    unsigned depth = 0;
    for (; isa<ArrayType, FixedVectorType>(element); ++depth)
      element = element->getContainedType(0);
    if (depth == 0)
      return block(rules::vectorType,
                   format("its type, {}, is not an array or a fixed vector", textOf(*whole)));
    if (!VectorType::isValidElementType(element))
      return block(rules::vectorType,
                   format("a vector cannot have elements of type {}", textOf(*element)));
    elementBytes_ = static_cast<std::int64_t>(layout_.getTypeAllocSize(element));
    if (bitsOf(element) != elementBytes_ * 8)
      return block(
          rules::vectorType,
          format("{} has a bit width of {} in a vector but {} in an array, so offsets would not "
                 "match",
                 textOf(*element), bitsOf(element), elementBytes_ * 8));
    const std::int64_t count = bitsOf(whole) / bitsOf(element);
    if (count < 2 || count > std::numeric_limits<int>::max())
      return block(rules::vectorType, format("it has {} element{}, too {} for a vector", count,
                                             count == 1 ? "" : "s", count < 2 ? "few" : "many"));
    plan_.type = FixedVectorType::get(element, count);
    return depth == 1 ||
           (requireOn(rules::flatten, format("{} is nested", textOf(*whole))) &&
            found(rules::flatten,
                  format("The {} bytes of {} are laid out flat, as {}.", count * elementBytes_,
                         textOf(*whole), textOf(*plan_.type))));
  }

  bool checkSize(const SizeLimit& limit) {
    const std::uint64_t registers = divideCeil(bitsOf(plan_.type), 32);
    if (registers <= limit.registers || !log_.isOn(rules::sizeLimit))
      return true;
    return block(rules::sizeLimit,
                 format("as {} it would take {} registers, and one vector may take {}",
                        textOf(*plan_.type), registers, limit.registers),
                 {{"Limit set by", limit.source}});
  }

  bool checkUse() {
    if (auto* address = dyn_cast<GetElementPtrInst>(at_))
      return checkAddress(*address);
    if (isa<LoadInst>(at_) || (isa<StoreInst>(at_) && operand_ == 1))
      return checkSimple() && checkLoadOrStore() && checkWrap();
    if (auto* fill = dyn_cast<MemSetInst>(at_))
      return checkSimple() && checkFill(*fill);
    if (auto* copy = dyn_cast<MemTransferInst>(at_)) {
      copies_.insert(copy);
      return checkSimple();
    }
    if (const auto* call = dyn_cast<IntrinsicInst>(at_);
        call && call->getIntrinsicID() == Intrinsic::objectsize)
      return checkObjectSize(*call);
    if (isMarker()) {
      plan_.leftovers.emplace_back(at_);
      return requireOn(rules::marker, "a marker refers to it") &&
             found(
                 rules::marker,
                 format("Removed: it only describes the memory of {}, which is gone.", plan_.name));
    }
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(at_) && operand_ == 0)
      return block(rules::escape, format("{} needs an address in memory", at_->getOpcodeName()));
    return block(rules::escape, howItEscapes(*at_) + ", and a register has no address");
  }

  [[nodiscard]] bool isMarker() const {
    if (isa<ICmpInst>(at_))
      return all_of(at_->users(), IsaPred<AssumeInst>);
    return isAssumeLikeIntrinsic(at_) && at_->use_empty();
  }

  bool checkAddress(GetElementPtrInst& address) {
    const unsigned width = layout_.getIndexTypeSizeInBits(address.getType());
    SmallMapVector<Value*, APInt, 4> variables;
    APInt bytes(width, 0);
    Facts facts;
    for (auto* link = &address; link;
         link = dyn_cast<GetElementPtrInst>(link->getPointerOperand())) {
      if (link->getType()->isVectorTy())
        return block(rules::elementIndex, "this getelementptr makes a vector of addresses");
      if (!link->collectOffset(layout_, width, variables, bytes))
        return block(rules::elementIndex, "this offset depends on the size of a scalable vector");
      if (link != &address)
        facts.push_back({"Builds on", log_.nameOf(*link), "Address", link});
    }
    const bool nested = !facts.empty();
    const std::string name = log_.nameOf(address);
    if (nested && !requireOn(rules::nestedGep, format("{} builds on another getelementptr", name)))
      return false;
    if (variables.size() > 1)
      return block(rules::elementIndex,
                   format("the offset of {} depends on both {} and {}, and an index may hold only "
                          "one variable",
                          name, log_.nameOf(*variables.front().first),
                          log_.nameOf(*variables.back().first)),
                   facts);

    Value* variable = variables.empty() ? nullptr : variables.front().first;
    const std::int64_t stride = variable ? variables.front().second.getSExtValue() : 0;
    const std::int64_t constant = bytes.getSExtValue();
    const std::string offset = formula(variable ? log_.nameOf(*variable) : "", stride, constant);
    facts.push_back({"Byte offset", offset, "Address"});
    facts.push_back({"Element size", format("{} bytes", elementBytes_), "Address"});
    if (constant % elementBytes_ != 0 || stride % elementBytes_ != 0 || (variable && stride == 0))
      return block(rules::elementIndex,
                   format("{} is at byte offset {}, which does not count in whole {}-byte elements",
                          name, offset, elementBytes_),
                   facts);
    if (variable && !requireOn(rules::variableIndex, format("{} has a variable index", name)))
      return false;

    plan_.indexes[&address] = {variable, stride / elementBytes_, constant / elementBytes_};
    plan_.leftovers.emplace_back(&address);
    facts.push_back({"Element index", textOfIndex(&address), "Address"});
    const Rule& rule = nested     ? rules::nestedGep
                       : variable ? rules::variableIndex
                                  : rules::elementIndex;
    return found(
        rule,
        format("{} is element {} of {}: {} {}, and the element size is {}.", name,
               textOfIndex(&address), plan_.name,
               nested ? "the byte offsets along its chain add up to" : "its byte offset is", offset,
               elementBytes_),
        facts);
  }

  bool checkSimple() {
    if ((!at_->isVolatile() && !at_->isAtomic()) || !log_.isOn(rules::simpleAccess))
      return true;
    return block(rules::simpleAccess,
                 format("this {} is {}, so it must really access memory", at_->getOpcodeName(),
                        at_->isVolatile() ? "volatile" : "atomic"));
  }

  bool checkLoadOrStore() {
    Type* type = getLoadStoreType(at_);
    const Value* address = getLoadStorePointerOperand(at_);
    const ElementIndex index = plan_.indexes.lookup(address);
    const auto* load = dyn_cast<LoadInst>(at_);
    const std::string access = format("this {} of {}", at_->getOpcodeName(), textOf(*type));
    if (!VectorType::isValidElementType(type->getScalarType()) || type->isScalableTy() ||
        type->isTargetExtTy())
      return block(rules::elementAccess,
                   format("{} moves neither a scalar nor a fixed vector", access));

    const bool isVector = type->isVectorTy();
    const bool atStart = isVector ? !index.variable && index.constant == 0
                                  : address->stripPointerCasts() == &alloca_;
    if (atStart && bitsOf(type) == bitsOf(plan_.type))
      return foundAccess(rules::wholeAccess, access + " covers all of it",
                         format("The {} covers all of {}, so its value {} the vector.",
                                at_->getOpcodeName(), plan_.name, load ? "is" : "becomes"));

    const std::int64_t elementBits = elementBytes_ * 8;
    if (isVector) {
      if (bitsOf(type) % elementBits != 0)
        return block(rules::subVector,
                     format("{} covers {} bits, which is no whole number of {}-bit elements",
                            access, bitsOf(type), elementBits));
      Facts facts;
      const bool piece = load && index.variable && checkPiece(*load, index, facts);
      return foundAccess(
          rules::subVector, access + " covers a part of it",
          format("The {} covers {} of the elements of {}, from index {}: they are {}.",
                 at_->getOpcodeName(), bitsOf(type) / elementBits, plan_.name, textOfIndex(address),
                 piece  ? "aligned, so they are extracted as one wide integer"
                 : load ? "extracted one by one"
                        : "inserted one by one"),
          facts);
    }

    Type* element = plan_.type->getElementType();
    if (!CastInst::isBitOrNoopPointerCastable(element, type, layout_))
      return block(rules::elementAccess,
                   format("{} ({} bits) is not a plain cast of one {} element ({} bits)", access,
                          bitsOf(type), textOf(*element), elementBits));
    plan_.accesses.push_back(at_);
    return found(rules::elementAccess,
                 format("The {} element {} of {}, so it becomes an {}.",
                        load ? "load reads" : "store writes", textOfIndex(address), plan_.name,
                        load ? "extractelement" : "insertelement"));
  }

  /// Whether the true offset can be so far out that its low bits are within the alloca again.
  bool mayWrap(const Value* address, unsigned width) {
    const ElementIndex index = plan_.indexes.lookup(address);
    const APInt constant(2 * width + 2, index.constant * elementBytes_, /*isSigned=*/true);
    if (!index.variable || flagsRuleOutWrap(address, constant.isSignedIntN(width - 1)))
      return false;
    plan_.allowedToWrap.insert(address->stripPointerCasts());
    Function& function = *alloca_.getFunction();
    auto& evolution = analyses_.getResult<ScalarEvolutionAnalysis>(function);
    const ConstantRange values =
        analyses_.getResult<LazyValueAnalysis>(function)
            .getConstantRange(index.variable, at_, /*UndefAllowed=*/false)
            .intersectWith(evolution.getSignedRange(evolution.getSCEV(index.variable)),
                           ConstantRange::Signed)
            .intersectWith(
                ConstantRange::fromKnownBits(computeKnownBits(index.variable, layout_), true),
                ConstantRange::Signed);
    const unsigned wide = constant.getBitWidth();
    const ConstantRange offsets =
        values.sextOrTrunc(width)
            .signExtend(wide)
            .smul_fast(APInt(wide, index.scale * elementBytes_, /*isSigned=*/true))
            .add(constant);
    const APInt around = APInt::getOneBitSet(wide, width);
    return !ConstantRange(-around + bitsOf(plan_.type) / 8, around).contains(offsets);
  }

  bool checkWrap() {
    const Value* address = getLoadStorePointerOperand(at_);
    const unsigned width = layout_.getIndexTypeSizeInBits(address->getType());
    const auto bytes = static_cast<std::uint64_t>(elementBytes_);
    plan_.indexBits = width - countr_zero(bytes);
    // The vector's index has 32 bits, and may wrap just as the address does.
    if ((isPowerOf2_64(bytes) && plan_.indexBits >= 32) || !mayWrap(address, width))
      return true;
    if (isPowerOf2_64(bytes))
      return plan_.wrapping.insert(at_).second;
    const auto isRead = [](const Use* use) {
      return isa<LoadInst>(use->getUser()) && !use->getUser()->use_empty();
    };
    if (!log_.isOn(rules::wrappingIndex) ||
        (isa<LoadInst>(at_) ? at_->use_empty() : none_of(plan_.uses, isRead)))
      return true;
    const std::string name = log_.nameOf(*address);
    return block(
        rules::wrappingIndex,
        format("{} may wrap around, and then lie between two {}-byte elements", name, bytes),
        {decision::stockFault(
            format("promotes {} as if {} could not wrap around, which is wrong without inbounds",
                   plan_.name, name))});
  }

  /// The load's alignment holds for its address. It holds for the offset too only if the alloca is
  /// as well aligned, or if the index shows it.
  bool checkPiece(const LoadInst& load, const ElementIndex& index, Facts& facts) {
    const std::uint64_t bytes = layout_.getTypeStoreSize(load.getType());
    const std::uint64_t count = bytes / elementBytes_;
    if (!isPowerOf2_64(count) || plan_.type->getNumElements() % count != 0 ||
        load.getAlign().value() < bytes)
      return false;
    const unsigned zeros = computeKnownBits(index.variable, layout_).countMinTrailingZeros() +
                           countr_zero(static_cast<std::uint64_t>(index.scale));
    const bool isMultiple =
        zeros >= Log2_64(count) && static_cast<std::uint64_t>(index.constant) % count == 0;
    if (!isMultiple && alloca_.getAlign().value() < bytes)
      facts.push_back(decision::stockFault(format(
          "rounds the index of {} down to a multiple of {}, as if its alignment held for its "
          "offset, though {} is only {}-byte aligned",
          log_.nameOf(load), count, plan_.name, alloca_.getAlign().value())));
    else if (count > 1 && cast<FixedVectorType>(load.getType())->getNumElements() > 1 &&
             mayHoldPoison_)
      facts.push_back(decision::stockFault(
          format("takes the elements of {} as one integer, so all are poison if one is, and what "
                 "is stored to {} may be poison",
                 log_.nameOf(load), plan_.name)));
    else
      return plan_.pieces.insert(&load).second;
    return false;
  }

  void freezeMergedLanes() {
    plan_.frozen = storesThatSpreadPoison(plan_);
    for (Finding& finding : plan_.findings) {
      const auto* store = dyn_cast<StoreInst>(finding.instruction);
      if (!plan_.frozen.contains(store))
        continue;
      const Value& value = *store->getValueOperand();
      finding.text += " The value is frozen first, so that a poison lane cannot spread to the "
                      "others in its element.";
      finding.facts.push_back(decision::stockFault(
          format("merges the lanes of {} into {} elements, so a poison lane spreads to its "
                 "neighbours, which a load of {} reads apart",
                 log_.nameOf(value), textOf(*plan_.type->getElementType()), plan_.name)));
    }
  }

  bool checkObjectSize(const IntrinsicInst& call) {
    const Value* address = call.getArgOperand(0);
    const ElementIndex index = plan_.indexes.lookup(address);
    const auto whole =
        static_cast<std::int64_t>(layout_.getTypeAllocSize(alloca_.getAllocatedType()));
    const bool isInside = index.constant >= 0 && index.constant < whole / elementBytes_;
    const std::int64_t left = isInside ? whole - index.constant * elementBytes_ : 0;
    const unsigned width = call.getType()->getIntegerBitWidth();
    const bool isKnown = !index.variable && isUIntN(width, left);
    const bool wantsLeast = cast<Constant>(call.getArgOperand(1))->isOneValue();
    const APInt size = isKnown      ? APInt(width, left)
                       : wantsLeast ? APInt::getZero(width)
                                    : APInt::getAllOnes(width);
    plan_.sizes[&call] = ConstantInt::get(call.getType(), size);

    Facts facts;
    if (const std::uint64_t stock = layout_.getTypeAllocSize(plan_.type); size != stock)
      facts.push_back(decision::stockFault(
          format("gives {} as the size at {}, which is that of the whole vector and not what is "
                 "left of {}",
                 stock, log_.nameOf(*address), plan_.name)));
    return foundAccess(rules::objectSize, "llvm.objectsize asks for its size",
                       isKnown ? format("The size is known: {} bytes of {} are left at index {}.",
                                        left, plan_.name, index.constant)
                               : format("The size at index {} is {}, so the call gives {}, which "
                                        "stands for unknown.",
                                        textOfIndex(address),
                                        index.variable ? "no constant" : "too large for its type",
                                        wantsLeast ? 0 : -1),
                       facts);
  }

  bool checkFill(const MemSetInst& fill) {
    const std::int64_t bytes = bitsOf(plan_.type) / 8;
    const auto* length = dyn_cast<ConstantInt>(fill.getLength());
    if (fill.getRawDest() != &alloca_ || !length || !length->equalsInt(bytes))
      return block(rules::fill,
                   format("this memset sets {} bytes from {}, and only one of all {} bytes from {} "
                          "itself is handled",
                          log_.nameOf(*fill.getLength()), log_.nameOf(*fill.getRawDest()), bytes,
                          plan_.name));
    return foundAccess(rules::fill, "a memset fills it",
                       format("The memset fills all {} bytes of {}, so the new vector is the byte "
                              "{} repeated.",
                              bytes, plan_.name, log_.nameOf(*fill.getValue())));
  }

  bool checkCopy(const MemTransferInst& copy) {
    for (const Value* end : {copy.getRawDest(), copy.getRawSource()}) {
      if (!plan_.indexes.contains(end))
        return block(rules::copy, format("the other end of this copy, {}, is not an address "
                                         "computed from it",
                                         log_.nameOf(*end)));
      if (plan_.indexes.lookup(end).variable)
        return block(rules::copy, format("this copy starts at the variable index {}, and a shuffle "
                                         "needs constant places",
                                         textOfIndex(end)));
    }
    const auto* length = dyn_cast<ConstantInt>(copy.getLength());
    if (!length || length->getValue().urem(elementBytes_) != 0)
      return block(rules::copy,
                   format("this copy of {} bytes is not a constant number of {}-byte elements",
                          log_.nameOf(*copy.getLength()), elementBytes_));
    return foundAccess(rules::copy, "a copy moves its elements",
                       format("The copy moves {} of the elements of {} from index {} to index {}, "
                              "so it becomes a shufflevector.",
                              length->getLimitedValue() / elementBytes_, plan_.name,
                              textOfIndex(copy.getRawSource()), textOfIndex(copy.getRawDest())));
  }

  Plan& plan_;
  AllocaInst& alloca_;
  const DataLayout& layout_;
  FunctionAnalysisManager& analyses_;
  const decision::Log& log_;
  bool mayHoldPoison_ = false;
  /// What is being checked.
  Instruction* at_ = &alloca_;
  int operand_ = -1;
  std::int64_t elementBytes_ = 0;
  SmallSetVector<MemTransferInst*, 4> copies_;
};

} // namespace

Plan makePlan(AllocaInst& alloca, const SizeLimit& limit, FunctionAnalysisManager& analyses,
              const decision::Log& log) {
  Plan plan;
  plan.alloca = &alloca;
  plan.name = log.nameOf(alloca);
  plan.uses = usesThroughAddresses(alloca);
  Planner(plan, analyses, log).run(limit);
  return plan;
}

std::string textOf(const Type& type) {
  std::string text;
  raw_string_ostream stream(text);
  type.print(stream, /*IsForDebug=*/false, /*NoDetails=*/true);
  return text;
}

} // namespace irstep::passes::promote_alloca
