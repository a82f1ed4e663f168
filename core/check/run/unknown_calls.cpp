// Calls of functions with no body. Such a function does one of the things that its attributes
// allow, and does the same in both runs. If a pass may drop, repeat or move the call, the function
// is a fixed one of its arguments. Any other call is an event: the original decides what it writes,
// and the result has to make the same call to get the same.

#include "core/check/run/machine.h"

#include <llvm/IR/Instructions.h>

namespace irstep::check {
namespace {

using llvm::Attribute;
using llvm::IRMemLocation;

constexpr std::uint64_t mostWritten = 256;

/// The attributes of a call together with those of its callee.
struct Attributes {
  bool has(Attribute::AttrKind kind) const {
    return site.hasFnAttr(kind) || callee.hasFnAttr(kind);
  }
  Attribute find(unsigned argument, Attribute::AttrKind kind) const {
    return (site.hasParamAttr(argument, kind) ? site : callee).getParamAttr(argument, kind);
  }
  bool has(unsigned argument, Attribute::AttrKind kind) const {
    return find(argument, kind).isValid();
  }
  bool returnsFresh() const {
    return site.hasRetAttr(Attribute::NoAlias) || callee.hasRetAttr(Attribute::NoAlias);
  }
  llvm::ArrayRef<llvm::ConstantRange> initializes(unsigned argument) const {
    const Attribute ranges = find(argument, Attribute::Initializes);
    return ranges.isValid() ? ranges.getInitializes() : llvm::ArrayRef<llvm::ConstantRange>();
  }

  llvm::AttributeList site;
  llvm::AttributeList callee;
};

Attributes attributesOf(const Step& step, const Symbol* callee, Side side) {
  return {llvm::cast<llvm::CallBase>(step.instruction)->getAttributes(),
          callee != nullptr ? callee->on(side)->function->getAttributes() : llvm::AttributeList()};
}

bool isFollowedByUnreachable(const llvm::CallBase& call) {
  if (const auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(&call))
    return llvm::isa<llvm::UnreachableInst>(invoke->getNormalDest()->getFirstNonPHIIt());
  return llvm::isa<llvm::UnreachableInst>(call.getNextNode());
}

} // namespace

Event Machine::describeCall(const Step& step, const Symbol* callee, Arguments arguments,
                            llvm::MemoryEffects effects) {
  const auto& call = llvm::cast<llvm::CallBase>(*step.instruction);
  const Attributes attributes = attributesOf(step, callee, options_.setup.side);
  const llvm::ModRefInfo ofArguments = effects.getModRef(IRMemLocation::ArgMem);
  Event event{.step = &step,
              .callee = callee,
              .readsAnything = llvm::isRefSet(effects.getModRef(IRMemLocation::Other))};
  for (unsigned i = 0; i < arguments.size(); ++i) {
    Event::Argument& argument = event.arguments.emplace_back();
    argument.value = arguments[i];
    argument.type = call.getArgOperand(i)->getType();
    if (!argument.type->isPointerTy())
      continue;
    if (const Attribute byValue = attributes.find(i, Attribute::ByVal); byValue.isValid()) {
      argument.copied = allocSize(*byValue.getValueAsType(), program_.layout());
      argument.reads = argument.byContents = true;
      locate(argument.value.front(), argument.copied, 1, false);
      continue;
    }
    const bool untouched = attributes.has(i, Attribute::ReadNone);
    argument.reads = llvm::isRefSet(ofArguments) && !untouched &&
                     !attributes.has(i, Attribute::WriteOnly) &&
                     attributes.initializes(i).empty() && !attributes.has(i, Attribute::StructRet);
    argument.writes =
        llvm::isModSet(ofArguments) && !untouched && !attributes.has(i, Attribute::ReadOnly);
    const llvm::CaptureInfo captures = attributes.site.getParamAttrs(i).getCaptureInfo() &
                                       attributes.callee.getParamAttrs(i).getCaptureInfo();
    argument.captures =
        llvm::capturesFullProvenance(captures.getOtherComponents()) && !effects.onlyReadsMemory();
    argument.byContents = !argument.writes && llvm::capturesNothing(captures);
  }
  return event;
}

void Machine::callUnknown(Step& step, const Symbol* callee, std::uint64_t key,
                          Arguments arguments) {
  const auto& call = llvm::cast<llvm::CallBase>(*step.instruction);
  const Attributes attributes = attributesOf(step, callee, options_.setup.side);
  if (attributes.has(Attribute::ReturnsTwice))
    throw Stop{Ending::Unsupported, "a function that returns twice"};
  const llvm::MemoryEffects effects =
      attributes.site.getMemoryEffects() & attributes.callee.getMemoryEffects();
  const bool library = callee != nullptr && callee->on(options_.setup.side)->library;
  const bool isIntrinsic = call.getIntrinsicID() != llvm::Intrinsic::not_intrinsic;
  Event event = describeCall(step, callee, arguments, effects);
  event.key = key;
  event.understood = library || isIntrinsic || call.isInlineAsm();
  event.halts = attributes.has(Attribute::NoReturn) ||
                (covers() && !attributes.has(Attribute::WillReturn) &&
                 isFollowedByUnreachable(call) && !effects.onlyReadsMemory());
  const bool takesPointer = llvm::any_of(
      event.arguments, [](const auto& each) { return each.type->isPtrOrPtrVectorTy(); });
  if (isIntrinsic && (!step.result.empty() || takesPointer))
    doubt_ = "an intrinsic that is not modelled";
  else if (library &&
           (callee->changed() || call.getType()->isFPOrFPVectorTy() ||
            (call.getType()->isPointerTy() && takesPointer && !attributes.returnsFresh())))
    doubt_ = "a library function that is not modelled";
  else if (attributes.has(Attribute::AllocSize))
    doubt_ = "an allocator that is not modelled";
  else if (call.hasOperandBundles())
    doubt_ = "an operand bundle";
  spend(20);

  const bool quiet = !library && !event.halts && !attributes.returnsFresh() &&
                     effects.getWithoutLoc(IRMemLocation::ArgMem)
                         .getWithoutLoc(IRMemLocation::ErrnoMem)
                         .onlyReadsMemory();
  std::uint64_t manner = quiet ? 2 : 1;
  if (quiet)
    for (const Event::Argument& argument : event.arguments)
      manner = mix(manner, argument.reads + 2 * argument.writes + 4 * argument.captures);
  Calls& calls = calls_[key >> 1];
  const std::uint64_t known =
      covers() ? calls.manner : options_.original->calls_.lookup(key >> 1).manner;
  if (known != 0 && known != manner)
    doubt_ = "calls of one function with different attributes";
  calls.manner = manner;
  if (quiet) {
    callQuietly(step, event);
    return;
  }

  const std::uint64_t earlier = calls.count++;
  if (audit_)
    audit_->callsUnknown(library ? llvm::MemoryEffects::none() : effects, event.halts);
  record(std::move(event));
  const std::size_t index = events_.size() - 1;
  if (covers() && !events_[index].halts)
    planWrites(events_[index], effects);
  const Event& model = covers() ? events_[index] : options_.original->events_[index];
  if (model.halts)
    throw Stop{Ending::Halted, "a call that does not return"};
  memory_.nextEpoch();
  for (const Event::Write& write : model.writes) {
    const Object* object = memory_.objectOf(write.object);
    applyWrite(object != nullptr ? Lane(llvm::APInt(64, object->address), write.object)
                                 : events_[write.event].arguments[write.argument].value.front(),
               write.offset, write.size, mix(index, &write - model.writes.data()));
  }
  drawResult(step, events_[index], mix(key, 2), earlier * step.result.size(),
             callee != nullptr && step.result.size() == 1);
  if (events_[index].halts)
    throw Stop{Ending::Undefined, "a return from a noreturn function"};
}

void Machine::record(Event event) {
  event.epoch = memory_.epoch();
  events_.push_back(std::move(event));
  if (options_.history != nullptr)
    options_.history->noteEvent();
  if (options_.match)
    options_.match(events_.back());
  if (!audit_ || !options_.look || options_.look->first + 1 != events_.size())
    return;
  const Lane address(llvm::APInt(64, options_.look->second));
  const Object* object = memory_.objectOf(address);
  if (object == nullptr)
    return;
  std::uint32_t provenance = object->provenance;
  for (const Event::Argument& argument : events_.back().arguments)
    if (argument.reads && memory_.objectOf(argument.value.front().provenance) == object)
      provenance = argument.value.front().provenance;
  audit_->access(*object, provenance, object->offsetOf(address), 1, Audit::Access::Look,
                 current_->instruction);
}

void Machine::planWrites(Event& event, llvm::MemoryEffects effects) {
  const Attributes attributes = attributesOf(*event.step, event.callee, options_.setup.side);
  const std::uint32_t index = events_.size() - 1;
  // LLVM may know more of what these write than their attributes say.
  const bool clobbers = world_.callsClobber() && !event.understood;
  const auto plan = [&](std::uint32_t from, std::uint32_t argument, bool always) {
    const Lane& pointer = events_[from].arguments[argument].value.front();
    Object* object = pointer.isExact() ? memory_.objectOf(pointer) : nullptr;
    if (object == nullptr || !object->alive || object->constant)
      return;
    const std::int64_t offset = object->offsetOf(pointer);
    if (object->holds(offset, 1) &&
        (always || memory_.byteAt(*object, offset, memory_.epoch()).has(Byte::Undef)))
      event.writes.push_back(
          {from, argument, 0, 0, std::min<std::uint64_t>(object->end - offset, mostWritten)});
  };
  for (std::uint32_t i = 0; i < event.arguments.size(); ++i) {
    if (event.arguments[i].writes)
      plan(index, i, clobbers || attributes.has(i, Attribute::StructRet));
    for (const llvm::ConstantRange& range : attributes.initializes(i))
      event.writes.push_back({index, i, 0, range.getLower().getSExtValue(),
                              (range.getUpper() - range.getLower()).getZExtValue()});
  }
  if (!clobbers || !llvm::isModSet(effects.getModRef(IRMemLocation::Other)))
    return;
  for (std::uint32_t from = index - std::min(index, 8U); from < index; ++from)
    for (std::uint32_t i = 0; i < events_[from].arguments.size(); ++i)
      if (events_[from].arguments[i].captures && !events_[from].understood)
        plan(from, i, true);
  for (const Object* object : memory_.shared()) {
    const bool open =
        object->symbol != nullptr
            ? object->source != 0 && !object->symbol->before->internal
            : !world_.buffer(object->source).exclusive && world_.buffer(object->source).depth == 0;
    if (open && object->alive && !object->constant && object->end > 0 && event.writes.size() < 16)
      event.writes.push_back(
          {.object = object->provenance, .size = std::min<std::uint64_t>(object->end, 64)});
  }
}

void Machine::applyWrite(const Lane& pointer, std::int64_t offset, std::uint64_t size,
                         std::uint64_t key) {
  Object* object = pointer.isExact() ? memory_.objectOf(pointer) : nullptr;
  if (object == nullptr || !object->alive || object->constant)
    return;
  offset += object->offsetOf(pointer);
  if (covers())
    memory_.stretch(*object, offset, size);
  if (!object->holds(offset, 1))
    return;
  size = std::min<std::uint64_t>({size, static_cast<std::uint64_t>(object->end - offset), 1 << 16});
  spend(size / 4);
  if (audit_ && covers())
    audit_->access(*object, pointer.provenance, offset, size, Audit::Access::Write,
                   current_->instruction);
  else if (audit_)
    audit_->waive(*object);
  const std::uint32_t source = world_.scratch(key);
  bytes_.resize(size);
  for (std::uint64_t i = 0; i < size; ++i)
    bytes_[i] = World::lazyByte(source, i);
  memory_.write(*object, offset, bytes_);
}

void Machine::callQuietly(Step& step, const Event& event) {
  const Attributes attributes = attributesOf(step, event.callee, options_.setup.side);
  std::uint64_t key = event.key;
  bool settled = true;
  for (const Event::Argument& argument : event.arguments) {
    for (const Lane& lane : argument.value) {
      settled &= lane.isExact();
      // A pass may hand over another pointer to the same contents.
      if (!argument.type->isPtrOrPtrVectorTy() && lane.provenance == 0)
        for (unsigned i = 0; i < lane.bits.getNumWords(); ++i)
          key = mix(key, lane.bits.getRawData()[i]);
    }
    if (!argument.reads || !settled)
      continue;
    const Lane& pointer = argument.value.front();
    Object* object = memory_.objectOf(pointer);
    if (object == nullptr || !object->alive)
      continue;
    const std::int64_t offset = object->offsetOf(pointer);
    if (covers())
      memory_.stretch(*object, offset, 1);
    if (!object->holds(offset, 1))
      continue;
    if (audit_ && covers())
      audit_->access(*object, pointer.provenance, offset, 1, Audit::Access::Read, step.instruction);
    const Byte byte = world_.settled(memory_.byteAt(*object, offset, memory_.epoch()));
    settled &= !byte.has(Byte::Free | Byte::Poison | Byte::MaybePoison);
    key = mix(key, byte.has(Byte::Pointer) ? 0 : byte.data);
  }
  for (unsigned i = 0; i < event.arguments.size(); ++i) {
    if (!event.arguments[i].writes)
      continue;
    if (!settled)
      doubt_ = "an unknown function that is given undef or poison";
    const Lane& pointer = event.arguments[i].value.front();
    const Attribute result = attributes.find(i, Attribute::StructRet);
    applyWrite(pointer, 0,
               result.isValid() ? storeSize(*result.getValueAsType(), program_.layout()) : 1,
               mix(key, i));
    for (const llvm::ConstantRange& range : attributes.initializes(i))
      applyWrite(pointer, range.getLower().getSExtValue(),
                 (range.getUpper() - range.getLower()).getZExtValue(), mix(key, i));
  }
  if (settled)
    drawResult(step, event, mix(key, 4), 0, false);
  else if (!step.result.empty())
    step.result = unknownValue(*step.instruction->getType(), program_.layout());
}

void Machine::drawResult(Step& step, const Event& event, std::uint64_t owner, std::uint64_t first,
                         bool nameable) {
  if (step.result.empty())
    return;
  const Attributes attributes = attributesOf(step, event.callee, options_.setup.side);
  llvm::Type& type = *step.instruction->getType();
  for (unsigned i = 0; i < event.arguments.size(); ++i) {
    if (attributes.has(i, Attribute::Returned) && event.arguments[i].type == &type) {
      step.result = event.arguments[i].value;
      return;
    }
  }
  // What is chosen must not depend on attributes that only one side has.
  const Definition* declared = event.callee != nullptr ? event.callee->before.get() : nullptr;
  const Promises* promises = declared != nullptr ? &declared->contract.result : nullptr;
  step.result.clear();
  for (llvm::Type* scalar : laneTypes(type))
    step.result.push_back(world_.draw({owner, static_cast<std::int64_t>(first++)}, *scalar,
                                      promises, nameable, event.callee));
  if (const std::uint32_t buffer = step.result.front().provenance;
      buffer != 0 && attributes.returnsFresh())
    world_.buffer(buffer).exclusive = world_.buffer(buffer).disposable = true;
}

void Machine::noteVolatile(const Step& step, const Lane& pointer, const Value* stored) {
  // Nothing outside knows the address of the others, and a pass may split accesses to them.
  if (const Object* object = memory_.objectOf(pointer); object == nullptr || object->renamable)
    return;
  Event event{.step = &step, .key = mix(step.detail->shape.size, stored != nullptr ? 5 : 6)};
  event.arguments.push_back(
      {Value{pointer}, llvm::getLoadStorePointerOperand(step.instruction)->getType()});
  if (stored != nullptr)
    event.arguments.push_back({*stored, llvm::getLoadStoreType(step.instruction)});
  spend(10);
  record(std::move(event));
}

} // namespace irstep::check
