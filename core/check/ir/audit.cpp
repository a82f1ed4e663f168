#include "core/check/ir/audit.h"

#include "core/check/model/address_spaces.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

namespace irstep::check {
namespace {

using llvm::Attribute;
using Context = llvm::LLVMContext;

constexpr std::uint64_t auditedWord = 8;

enum Reach : std::uint8_t { Based = 1, NotBased = 2, Written = 4 };

[[noreturn]] void broken(const char* promise) {
  throw Stop{Ending::Undefined, promise};
}

/// The type tag of the byte at that distance into an access. A copy has one for each field.
llvm::MDNode* typeAt(const llvm::Instruction& instruction, std::uint64_t distance) {
  const llvm::MDNode* fields = instruction.getMetadata(Context::MD_tbaa_struct);
  for (unsigned at = 0; fields != nullptr && at + 2 < fields->getNumOperands(); at += 3) {
    const auto* start =
        llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(fields->getOperand(at));
    const auto* size =
        llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(fields->getOperand(at + 1));
    if (start != nullptr && size != nullptr &&
        distance - start->getLimitedValue() < size->getLimitedValue())
      return llvm::dyn_cast_or_null<llvm::MDNode>(fields->getOperand(at + 2));
  }
  return instruction.getMetadata(Context::MD_tbaa);
}

/// LLVM's reading of the tags is used as it is, since it can only excuse a pass.
bool typesExclude(llvm::MDNode* first, llvm::MDNode* second) {
  if (first == nullptr || second == nullptr || first == second)
    return false;
  llvm::MemoryLocation one;
  llvm::MemoryLocation other;
  one.AATags.TBAA = first;
  other.AATags.TBAA = second;
  static const llvm::TargetLibraryInfoImpl anyTarget{llvm::Triple()};
  const llvm::TargetLibraryInfo library(anyTarget);
  llvm::AAResults results(library);
  llvm::SimpleAAQueryInfo query(results);
  return llvm::TypeBasedAAResult(false).alias(one, other, query, nullptr) ==
         llvm::AliasResult::NoAlias;
}

/// AMDGPU and NVPTX both have such a space, and the first has a second for short pointers.
bool usesConstantSpace(const llvm::Instruction& instruction) {
  const llvm::Triple& triple = instruction.getModule()->getTargetTriple();
  const auto isConstant = [](const llvm::Value* value) {
    return value->getType()->isPtrOrPtrVectorTy() &&
           llvm::is_contained({space::constant, space::constant32},
                              value->getType()->getPointerAddressSpace());
  };
  return triple.isGPU() &&
         llvm::any_of(instruction.operand_values(), [&](const llvm::Value* value) {
           return isConstant(value) || isConstant(llvm::getUnderlyingObject(value));
         });
}

bool readsInvariant(const llvm::Instruction& instruction) {
  if (usesConstantSpace(instruction) || instruction.hasMetadata(Context::MD_invariant_load) ||
      instruction.hasMetadata(Context::MD_invariant_group))
    return true;
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction))
    return call->getIntrinsicID() == llvm::Intrinsic::invariant_start;
  // The last operand of a type tag can say that the memory is constant.
  const llvm::MDNode* tag = instruction.getMetadata(Context::MD_tbaa);
  if (tag == nullptr || tag->getNumOperands() < 4)
    return false;
  const auto* flag = llvm::mdconst::dyn_extract<llvm::ConstantInt>(tag->operands().back());
  return flag != nullptr && flag->isOne();
}

const llvm::Metadata* domainOf(const llvm::Metadata* scope) {
  return llvm::cast<llvm::MDNode>(scope)->getOperand(1);
}

} // namespace

void Audit::enter(const llvm::Function& function, const llvm::Function* earlier,
                  const llvm::CallBase* call, llvm::MutableArrayRef<Value> arguments,
                  std::uint32_t firstOwn) {
  const llvm::AttributeList site = call != nullptr ? call->getAttributes() : llvm::AttributeList();
  const auto has = [&](Attribute::AttrKind kind) {
    return function.hasFnAttribute(kind) || site.hasFnAttr(kind);
  };
  const bool comparable =
      earlier != nullptr && earlier->getFunctionType() == function.getFunctionType();
  if (function.doesNotRecurse() &&
      llvm::is_contained(llvm::map_range(frames_, std::mem_fn(&Frame::function)), &function))
    broken("a call of a norecurse function while it runs");
  Frame frame{.function = &function,
              .call = call,
              .effects = function.getMemoryEffects() & site.getMemoryEffects(),
              .willReturn = has(Attribute::WillReturn),
              .newWillReturn = comparable && function.willReturn() && !earlier->willReturn() &&
                               !site.hasFnAttr(Attribute::WillReturn) &&
                               !(earlier->mustProgress() && function.onlyReadsMemory()),
              .noFree = has(Attribute::NoFree),
              .newFreshResult =
                  comparable && function.returnDoesNotAlias() && !earlier->returnDoesNotAlias(),
              .firstOwn = firstOwn,
              .serial = ++time_};
  for (const llvm::Argument& argument : function.args()) {
    const unsigned index = argument.getArgNo();
    if (!argument.getType()->isPointerTy())
      continue;
    Lane& pointer = arguments[index].front();
    Object* object = pointer.isExact() ? memory_.objectOf(pointer) : nullptr;
    if (object == nullptr)
      continue;
    Parameter& parameter = frame.parameters.emplace_back();
    parameter.provenance = memory_.derive(*object);
    parameter.object = object;
    parameter.offset = object->offsetOf(pointer);
    parents_[parameter.provenance] = std::exchange(pointer.provenance, parameter.provenance);
    if (argument.hasByValAttr()) {
      parameter.noWrite = strict_ && argument.onlyReadsMemory();
      continue;
    }
    if (comparable) {
      const llvm::Argument& old = *earlier->getArg(index);
      parameter.noalias = argument.hasNoAliasAttr() && !old.hasNoAliasAttr();
      parameter.newNoWrite =
          argument.onlyReadsMemory() && !old.onlyReadsMemory() && !earlier->onlyReadsMemory();
      parameter.newNoStore = argument.hasNoCaptureAttr() && !old.hasAttribute(Attribute::Captures);
    }
    for (const llvm::AttributeSet attributes :
         {function.getAttributes().getParamAttrs(index), site.getParamAttrs(index)}) {
      const bool untouched = attributes.hasAttribute(Attribute::ReadNone);
      const llvm::CaptureInfo captures = attributes.getCaptureInfo();
      parameter.noalias |= strict_ && attributes.hasAttribute(Attribute::NoAlias);
      parameter.noRead |= untouched || attributes.hasAttribute(Attribute::WriteOnly);
      parameter.noWrite |= untouched || attributes.hasAttribute(Attribute::ReadOnly);
      parameter.noStore |= !llvm::capturesAnyProvenance(captures.getOtherComponents());
      parameter.noReturn |= !llvm::capturesAnyProvenance(captures.getRetComponents());
      if (!attributes.hasAttribute(Attribute::Initializes))
        continue;
      for (const auto& range : attributes.getAttribute(Attribute::Initializes).getInitializes()) {
        const std::int64_t begin = range.getLower().getSExtValue();
        const std::int64_t end = std::min(range.getUpper().getSExtValue(), begin + (1 << 16));
        for (std::int64_t at = begin; at < end; ++at)
          parameter.owed.insert(parameter.offset + at);
      }
    }
  }
  frames_.push_back(std::move(frame));
}

void Audit::leave(const Value& result) {
  for (const Parameter& parameter : frames_.back().parameters) {
    if (!parameter.owed.empty())
      broken("a return before the writes that initializes promises");
    for (const Lane& lane : result)
      if (parameter.noReturn && isBasedOn(lane.provenance, parameter))
        broken("a return of a pointer that is not to be captured");
  }
  if (frames_.back().newFreshResult && result.front().isExact()) {
    const Object* object = memory_.objectOf(result.front());
    const auto isOfObject = [&](const Parameter& each) {
      return each.object == object && !object->isLocal();
    };
    if (object != nullptr &&
        (object->symbol != nullptr || llvm::any_of(frames_.back().parameters, isOfObject)))
      broken("a noalias result that is no new object");
  }
  frames_.pop_back();
}

void Audit::branches(const llvm::Instruction& terminator, bool backwards) {
  if (backwards)
    lastBackwards_ = ++time_;
  llvm::MDNode* loop = terminator.getMetadata(Context::MD_loop);
  if (loop == nullptr || !strict_)
    return;
  rounds_[loop] = ++time_;
  if (const llvm::MDNode* groups = llvm::findOptionMDForLoopID(loop, "llvm.loop.parallel_accesses"))
    for (const llvm::Metadata* group : llvm::drop_begin(groups->operands()))
      rounds_[group] = time_;
}

bool Audit::isBasedOn(std::uint32_t provenance, const Parameter& parameter) const {
  while (provenance > parameter.provenance)
    provenance = parents_.lookup(provenance);
  return provenance == parameter.provenance;
}

void Audit::checkFrame(Frame& frame, const Object& object, std::uint32_t provenance,
                       std::int64_t offset, std::uint64_t size, Access access) {
  const bool write = access == Access::Write;
  const bool read = access == Access::Read;
  bool throughArgument = false;
  bool mayBeArgument = false;
  for (Parameter& parameter : frame.parameters) {
    if (parameter.object != &object)
      continue;
    const bool based = isBasedOn(provenance, parameter);
    throughArgument |= based;
    mayBeArgument = true;
    if (based && (write ? parameter.noWrite : read && parameter.noRead && !object.constant))
      broken(write ? "a write through a readonly pointer" : "a read through a writeonly pointer");
    if (!parameter.noalias && parameter.owed.empty())
      continue;
    for (std::int64_t at = offset; at < offset + static_cast<std::int64_t>(size); ++at) {
      if (write && (based || !strict_))
        parameter.owed.erase(at);
      else if (read && based && parameter.owed.contains(at))
        broken("a read before the write that initializes promises");
      // A pointer that was made from an integer may be based on anything.
      if (!parameter.noalias || (!strict_ && provenance == 0))
        continue;
      std::uint8_t& reached = parameter.reached[{&object, at}];
      reached |= (based ? Based : NotBased) | (read ? 0 : Written);
      if (reached == (Based | NotBased | Written))
        broken("accesses that noalias rules out");
    }
  }
  if (access == Access::Look || object.constant ||
      (object.isLocal() && object.provenance >= frame.firstOwn))
    return;
  const llvm::ModRefInfo ofArguments = frame.effects.getModRef(llvm::IRMemLocation::ArgMem);
  llvm::ModRefInfo allowed =
      throughArgument ? ofArguments : frame.effects.getModRef(llvm::IRMemLocation::Other);
  if (!strict_ && mayBeArgument)
    allowed |= ofArguments;
  // What an unknown function hands out may be memory that the module cannot otherwise reach.
  if (!strict_ && !mayBeArgument && object.kind != Object::Kind::Global)
    allowed |= frame.effects.getModRef(llvm::IRMemLocation::InaccessibleMem);
  if (write ? !llvm::isModSet(allowed) : !llvm::isRefSet(allowed))
    broken("an access that the memory attribute rules out");
}

void Audit::access(const Object& object, std::uint32_t provenance, std::int64_t offset,
                   std::uint64_t size, Access access, const llvm::Instruction* instruction) {
  // No attribute has to mention reads of memory that never changes.
  if (strict_ || access != Access::Read || instruction == nullptr || !readsInvariant(*instruction))
    for (Frame& frame : frames_)
      checkFrame(frame, object, provenance, offset, size, access);
  if (frames_.empty() || instruction == nullptr ||
      (!strict_ && !llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)))
    return;
  if (strict_ && object.kind != Object::Kind::Buffer &&
      instruction->hasMetadata(Context::MD_noalias_addrspace))
    broken("an access to an address space that is ruled out");
  // Metadata on a call covers all that the callee does.
  llvm::SmallVector<Visit, 2> visits = {
      {instruction, access != Access::Read, frames_.back().serial, ++time_}};
  for (std::size_t i = 1; strict_ && i < frames_.size(); ++i)
    if (frames_[i].call->hasMetadataOtherThanDebugLoc())
      visits.push_back({frames_[i].call, access != Access::Read, frames_[i - 1].serial, time_});
  for (Visit& each : visits) {
    const llvm::AAMDNodes tags = each.instruction->getAAMetadata();
    each.type = tags.TBAA;
    each.scopes = tags.Scope;
    each.excluded = tags.NoAlias;
    each.isInvariant = strict_ ? readsInvariant(*each.instruction)
                               : each.instruction->hasMetadata(Context::MD_invariant_load);
  }
  const bool hasFields = strict_ && instruction->hasMetadata(Context::MD_tbaa_struct);
  // The type of the whole copy holds as well.
  if (const Visit whole = visits.front(); hasFields && whole.type != nullptr)
    visits.push_back(whole);
  for (std::uint64_t done = 0; done < size;) {
    const unsigned start = (offset + done) % auditedWord;
    const unsigned count = hasFields ? 1 : std::min(auditedWord - start, size - done);
    for (Visit& each : visits) {
      if (hasFields && &each == &visits.front())
        each.type = typeAt(*instruction, done);
      each.bytes = llvm::maskTrailingOnes<unsigned>(count) << start;
      visit({&object, offset + done - start}, each);
    }
    done += count;
  }
}

/// Whether a round of a loop ended between two accesses that it calls parallel.
bool Audit::roundsExclude(const Visit& first, const Visit& second) const {
  if (rounds_.empty())
    return false;
  const auto isParted = [&](const Visit& visit) {
    const auto ended = [&](const llvm::Metadata* group) {
      return rounds_.lookup(group) > first.time;
    };
    return llvm::any_of(std::array{Context::MD_access_group, Context::MD_mem_parallel_loop_access},
                        [&](unsigned kind) {
                          const llvm::MDNode* groups = visit.instruction->getMetadata(kind);
                          return groups != nullptr &&
                                 (ended(groups) || llvm::any_of(groups->operands(), ended));
                        });
  };
  return isParted(first) && isParted(second);
}

bool Audit::scopesExclude(const Visit& first, const Visit& second) const {
  const llvm::MDNode* scopes = first.scopes;
  const llvm::MDNode* excluded = second.excluded;
  if (excluded == nullptr || first.frame != second.frame)
    return false;
  const std::uint64_t earlier = std::min(first.time, second.time);
  // LLVM gives scopes to an inner loop after a test that holds for only one round of the outer.
  if (!strict_ && earlier < lastBackwards_)
    return false;
  return llvm::any_of(scopes->operands(), [&](const llvm::Metadata* scope) {
    return llvm::all_of(scopes->operands(), [&](const llvm::Metadata* other) {
      return domainOf(other) != domainOf(scope) ||
             (llvm::is_contained(excluded->operands(), other) &&
              declared_.lookup({other, first.frame}) < earlier);
    });
  });
}

void Audit::visit(Spot spot, const Visit& visit) {
  auto& earlier = visits_[spot];
  for (Visit& other : earlier) {
    if ((other.bytes & visit.bytes) == 0)
      continue;
    if (other.instruction == visit.instruction && other.write == visit.write)
      other.bytes &= ~visit.bytes;
    if (!other.write && !visit.write)
      continue;
    if (typesExclude(other.type, visit.type))
      broken("accesses that type-based aliasing rules out");
    if ((other.scopes != nullptr && scopesExclude(other, visit)) ||
        (visit.scopes != nullptr && scopesExclude(visit, other)))
      broken("accesses that alias scopes rule out");
    if (roundsExclude(other, visit))
      broken("a dependence between the rounds of a parallel loop");
    // An object of the run's own must be written once before it can be invariant.
    if ((visit.write && other.isInvariant) ||
        (other.write && !spot.first->isLocal() && visit.isInvariant))
      broken("a write to invariant memory");
  }
  llvm::erase_if(earlier, [](const Visit& other) { return other.bytes == 0; });
  earlier.push_back(visit);
}

void Audit::waive(const Object& object) {
  for (Frame& frame : frames_)
    for (Parameter& parameter : frame.parameters)
      if (parameter.object == &object)
        parameter.owed.clear();
}

void Audit::stores(const Value& value, const Object& into) {
  for (const Frame& frame : frames_) {
    if (into.kind == Object::Kind::Stack && into.provenance >= frame.firstOwn)
      continue;
    for (const Parameter& parameter : frame.parameters)
      for (const Lane& lane : value)
        if (parameter.noStore && isBasedOn(lane.provenance, parameter))
          broken("a store of a pointer that is not to be captured");
  }
}

void Audit::frees(const Object& object, std::uint32_t provenance) {
  for (Frame& frame : frames_) {
    if (frame.noFree && object.provenance < frame.firstOwn)
      broken("a free in a nofree function");
    if (strict_)
      checkFrame(frame, object, provenance, object.begin,
                 std::min<std::int64_t>(object.end - object.begin, 4096), Access::Write);
  }
}

void Audit::callsUnknown(llvm::MemoryEffects effects, bool halts) {
  const auto writesElsewhere = [](llvm::MemoryEffects some) {
    return !some.getWithoutLoc(llvm::IRMemLocation::ArgMem).onlyReadsMemory();
  };
  for (const Frame& frame : frames_) {
    // Such a call may also throw, which willreturn allows.
    if (strict_ && halts && frame.willReturn)
      broken("a call that does not return, in a willreturn function");
    if (writesElsewhere(effects) && !writesElsewhere(frame.effects))
      broken("a call that the memory attribute rules out");
  }
}

void Audit::handsOver(const Event& call, bool exits) {
  // A function that was known to return before the step vouches for the calls within it.
  bool mayHalt = call.mayHalt;
  for (const Frame& frame : llvm::reverse(frames_)) {
    if (exits && frame.newWillReturn)
      broken("a call that does not return, in a willreturn function");
    if (mayHalt && frame.newWillReturn)
      broken("a call that may not return, in a willreturn function");
    mayHalt &= !frame.willReturn;
    for (const Parameter& parameter : frame.parameters) {
      for (const Event::Argument& argument : call.arguments) {
        if (call.understood || !argument.type->isPointerTy() ||
            !isBasedOn(argument.value.front().provenance, parameter))
          continue;
        if (argument.writes && parameter.newNoWrite)
          broken("a call that may write through a readonly pointer");
        if (argument.captures && parameter.newNoStore)
          broken("a call that may keep a pointer that is not to be captured");
      }
    }
  }
}

void Audit::declareScopes(const llvm::MDNode& scopes) {
  for (const llvm::Metadata* scope : scopes.operands())
    declared_[{scope, frames_.back().serial}] = ++time_;
}

void Audit::forget(const Object& object) {
  visits_.erase(visits_.lower_bound({&object, object.begin - auditedWord}),
                visits_.upper_bound({&object, object.end}));
}

} // namespace irstep::check
