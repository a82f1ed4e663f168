#include "core/check/ir/accesses.h"

#include "core/check/ir/deeds.h"
#include "core/check/ir/quick_steps.h"

#include <llvm/Support/SaveAndRestore.h>

namespace irstep::check {
namespace {

using llvm::APInt;
using Update = llvm::AtomicRMWInst;

/// The least that targets exchange atomically, and that GPUs read.
constexpr std::uint64_t wordSize = 4;
/// The widest aligned vector that a GPU reads whole for a part of it.
constexpr std::uint64_t widestRead = 16;
constexpr std::uint64_t smallestPage = 4096;
// In fuel: to move a field by the general rules, and to settle the input that it holds.
constexpr std::int64_t fieldCost = 4;
constexpr std::int64_t settlingCost = 12;

/// None for the operations on floating-point numbers.
std::optional<APInt> updated(Update::BinOp operation, const APInt& old, const APInt& operand) {
  switch (operation) {
  case Update::Add:
    return old + operand;
  case Update::Sub:
    return old - operand;
  case Update::And:
    return old & operand;
  case Update::Nand:
    return ~(old & operand);
  case Update::Or:
    return old | operand;
  case Update::Xor:
    return old ^ operand;
  case Update::Max:
    return llvm::APIntOps::smax(old, operand);
  case Update::Min:
    return llvm::APIntOps::smin(old, operand);
  case Update::UMax:
    return llvm::APIntOps::umax(old, operand);
  case Update::UMin:
    return llvm::APIntOps::umin(old, operand);
  case Update::UIncWrap:
    return old.uge(operand) ? APInt::getZero(old.getBitWidth()) : old + 1;
  case Update::UDecWrap:
    return old.isZero() || old.ugt(operand) ? operand : old - 1;
  case Update::USubCond:
    return old.uge(operand) ? old - operand : old;
  case Update::USubSat:
    return old.usub_sat(operand);
  default:
    return std::nullopt;
  }
}

/// Anything, where the target or the floating-point environment has a say.
Value updatedFloat(Update::BinOp operation, llvm::Type& type, const APInt& old,
                   const APInt& operand, const Run& run) {
  const bool adds = operation == Update::FAdd;
  if ((adds || operation == Update::FSub) && !run.modeChanged && type.isIEEELikeFPTy()) {
    const llvm::APFloat left(type.getFltSemantics(), old);
    const llvm::APFloat right(type.getFltSemantics(), operand);
    const llvm::APFloat result = adds ? left + right : left - right;
    if (result.isNormal() && !left.isDenormal() && !right.isDenormal())
      return {Lane(result.bitcastToAPInt())};
  }
  return unknownValue(type, run.layout);
}

bool commutes(Update::BinOp operation) {
  return llvm::is_contained({Update::Add, Update::Sub, Update::And, Update::Or, Update::Xor,
                             Update::Max, Update::Min, Update::UMax, Update::UMin},
                            operation);
}

/// Whether machine code reaches global memory at an address that is in no object.
bool isFar(const Run& run, const Lane& address) {
  const std::uint64_t upper = wordOf(address) >> 32;
  return run.lowered && address.width() == 64 && address.provenance == 0 &&
         upper != Launch::localAperture && upper != Launch::privateAperture;
}

/// Whether a volatile access is to a fixed address in no object, as to a device's register.
bool reachesDevice(Run& run, const Step& step, const Lane& pointer) {
  return step.has(Step::Volatile) && !run.hasDeeds && pointer.isExact() && pointer.width() <= 64 &&
         pointer.provenance == 0 && pointer.doubt == Doubt::None && !pointer.bits.isZero() &&
         (wordOf(pointer) & (step.align - 1)) == 0 && run.memory.objectOf(pointer) == nullptr;
}

/// A device may give anything at each load.
void drawVolatile(Run& run, Step& step) {
  const llvm::SmallVector<llvm::Type*, 4> types = laneTypes(*step.instruction->getType());
  for (unsigned i = 0; i < types.size(); ++i)
    step.result[i] = run.world.draw({mix(run.seen.events.size(), 7), i}, *types[i],
                                    &step.detail->contract.result, false);
}

/// The same in both runs. All objects that a step may rename count as one.
std::uint32_t sharedName(const Run& run, const Object* object) {
  if (object == nullptr)
    return 0;
  return object->renamable ? run.memory.nowhere() : object->provenance;
}

/// Returns whether the access is an event.
bool noteVolatile(Run& run, const Step& step, const Lane& pointer, const Value* stored) {
  if (pointer.width() > 64)
    return false;
  const Object* object = run.target(pointer);
  if (object != nullptr && step.instruction->isAtomic())
    return false;
  const std::uint32_t name = sharedName(run, object);
  run.seen.script.reached.insert(name);
  if (run.hasDeeds)
    return false;
  // Nothing outside knows the other objects, so only the number and the sizes of accesses count.
  const bool unseen = object != nullptr && object->renamable;
  const std::uint64_t place = unseen ? name : wordOf(pointer);
  const bool copied = run.script().volatileCopies.contains(name);
  Event event{.kind = stored != nullptr ? Event::Kind::Store : Event::Kind::Load,
              .key = mix(step.detail->shape.size, stored != nullptr ? 5 : 6),
              .doubt = copied ? Doubt::VolatileCopy : Doubt::None};
  // A volatile copy may become any accesses, so the result's are those that the original lacks.
  const Script::Reply* next = run.nextReply();
  if (run.isSetAside(event.key) ||
      (copied && !run.covers &&
       (next == nullptr || next->key != event.key || next->place != place)))
    return false;
  // A pass may find the address space of the pointer.
  Lane address = pointer;
  address.bits = address.bits.zextOrTrunc(64);
  address.free = address.free.zextOrTrunc(64);
  event.arguments.push_back({.value = {address},
                             .type = llvm::PointerType::get(run.program.context(), 0),
                             .byContents = unseen});
  if (stored != nullptr && !unseen)
    event.arguments.push_back({*stored, llvm::getLoadStoreType(step.instruction)});
  run.spend(10);
  run.record(std::move(event));
  if (run.covers)
    run.seen.script.replies.back().place = place;
  return true;
}

/// A target may do an atomic access to a part of a word on the whole word.
void noteAtomic(Run& run, const Step& step, Location location) {
  if (!step.instruction->isAtomic())
    return;
  noteLooseAccess(run, *location.object, step.has(Step::Volatile));
  if (!run.covers)
    return;
  run.seen.script.usedAtomics = true;
  if (step.detail->shape.size >= wordSize)
    return;
  Object& object = *location.object;
  const std::uint64_t word = llvm::alignDown(object.address + location.offset, wordSize);
  run.seen.script.atomicWords.insert(word);
  run.stretch(object, word - object.address, wordSize);
}

} // namespace

void noteLooseAccess(Run& run, const Object& object, bool isVolatile) {
  if (!run.covers)
    run.seen.script.reached.insert(sharedName(run, &object));
  else if (isVolatile)
    run.seen.script.volatileCopies.insert(sharedName(run, &object));
}

/// Whether the target lets the result make an access that the object may not hold or be aligned
/// for.
bool Accesses::mayWiden(const Object& object, std::int64_t offset, std::uint64_t size,
                        std::uint64_t align, bool write) const {
  if (run_.covers || offset >= object.end || object.begin == object.end || size > widestRead ||
      offset + static_cast<std::int64_t>(size) <= object.begin)
    return false;
  const std::uint64_t address = object.address + offset;
  if (size == wordSize && run_.script().atomicWords.contains(address))
    return true;
  // A GPU's read may cover the aligned words that hold a byte of the object.
  if (write || object.holds(offset, size) || !run_.entry->getParent()->getTargetTriple().isGPU())
    return false;
  const std::uint64_t word = std::clamp(align, wordSize, widestRead);
  return address >= llvm::alignDown(object.address + object.begin, word) &&
         address + size <= llvm::alignTo(object.address + object.end, word);
}

Location Accesses::reach(std::uint64_t address, std::uint64_t size, bool write) {
  Bus& bus = run_.seen.bus;
  if (write && run_.historian)
    run_.historian->wrote(address, size);
  Object* object = bus.objectAt(address, run_.covers);
  if (object != nullptr && write && object->constant)
    throw Stop{Ending::Undefined, "a write to a constant"};
  if (object == nullptr || object != bus.objectAt(address + size - 1, run_.covers))
    object = memory_.objectOf(memory_.nowhere());
  if (run_.covers && object->kind == Object::Kind::Nowhere &&
      (World::isForBuffers(address) || World::isForBuffers(address + size - 1)))
    throw Stop{Ending::Undefined, "an access between buffers"};
  return {object, static_cast<std::int64_t>(address - object->address)};
}

Location Accesses::locateByDescriptor(const Lane& pointer, std::uint64_t size, std::uint64_t align,
                                      bool write) {
  const unsigned width = pointer.width();
  if (!run_.onAmdgcn || (width != 160 && width != 192))
    throw Stop{Ending::Unsupported, "an access through a wide pointer"};
  const std::uint64_t address =
      bufferAddress(pointer.bits.extractBitsAsZExtValue(64, width - 128),
                    width == 192 ? wordOf(pointer) >> 32 : 0, wordOf(pointer));
  if (run_.covers && nearsWrap(pointer.bits.extractBitsAsZExtValue(64, width - 128), address))
    throw Stop{Ending::Undecided, "an offset that wraps around"};
  // What a lowering that splits the access may assume of the offset.
  if (run_.covers && (address | wordOf(pointer)) % align != 0)
    throw Stop{Ending::Undefined, "a misaligned access"};
  return reach(address, size, write);
}

bool Accesses::isShared(const Object& object) const {
  if (!run_.several || !run_.covers || commuting_ || object.isLocal() || object.constant)
    return false;
  if (run_.signalled)
    throw Stop{Ending::Unsupported, "an access between the halves of a barrier"};
  return true;
}

void Accesses::fetch(Location from) {
  if (from.object->kind != Object::Kind::Nowhere) {
    memory_.read(*from.object, from.offset, bytes_);
    return;
  }
  for (auto [i, byte] : llvm::enumerate(bytes_))
    byte = run_.seen.bus.read(from.offset + i, run_.covers);
  run_.fuel -= bytes_.size();
}

void Accesses::noteRead(Location from) {
  if (!isShared(*from.object))
    return;
  for (const auto& [i, byte] : llvm::enumerate(bytes_))
    run_.seen.races.read(run_.item, from.object->address + from.offset + i, byte);
  run_.fuel -= bytes_.size();
}

void Accesses::deposit(Location to) {
  Object& object = *to.object;
  const bool far = object.kind == Object::Kind::Nowhere;
  if (isShared(object)) {
    for (const auto& [i, byte] : llvm::enumerate(bytes_))
      run_.seen.races.write(run_.item, object.address + to.offset + i,
                            far ? run_.seen.bus.read(to.offset + i)
                                : memory_.byteAt(object, to.offset + i, memory_.epoch()),
                            byte);
    run_.fuel -= bytes_.size();
  }
  if (!far) {
    memory_.write(object, to.offset, bytes_);
    return;
  }
  for (const auto& [i, byte] : llvm::enumerate(bytes_)) {
    const bool moves =
        byte.has(Byte::Pointer) &&
        (memory_.isPlacedByMachine(byte.tag, 64) ||
         (memory_.objectOf(byte.tag) != nullptr && memory_.objectOf(byte.tag)->renamable));
    run_.seen.bus.write(to.offset + i,
                        moves ? Byte{.marks = Byte::Free, .free = 0xff} : run_.world.settled(byte),
                        run_.covers);
  }
  run_.fuel -= 2 * bytes_.size();
}

Location Accesses::locate(const Lane& pointer, std::uint64_t size, std::uint64_t align,
                          bool write) {
  std::optional<Lane> chosen;
  const Lane& address =
      Run::isSettled(pointer)
          ? pointer
          : chosen.emplace(run_.settle(pointer, "an access through a poison pointer"));
  if (address.width() > 64)
    return locateByDescriptor(address, size, align, write);
  Object* object = memory_.known(address.provenance);
  if (object == nullptr || object->kind == Object::Kind::Nowhere)
    object = run_.target(address);
  // A number that happens to be the address of a slot here is not that in machine code.
  if (isFar(run_, address) &&
      (object == nullptr ||
       (object->kind != Object::Kind::Buffer && memory_.isInSegment(*object))) &&
      wordOf(address) % align == 0)
    return reach(wordOf(address), size, write);
  if (object == nullptr)
    throw Stop{Ending::Undefined,
               address.bits.isZero() ? "an access through null" : "an access to no object"};
  const std::int64_t offset = object->offsetOf(address);
  run_.stretch(*object, offset, size);
  const bool widened = (!object->holds(offset, size) || align > object->align) &&
                       mayWiden(*object, offset, size, align, write);
  if (widened && offset < object->origin)
    throw Stop{Ending::Unsupported, "a word that starts before its object"};
  if (!object->holds(offset, size) && !widened) {
    run_.seen.strayed = {object, offset};
    // A loop over vectors of unknown length may test that it stays in its page, and then read on.
    const bool probes = !write && object->begin != object->end && offset >= object->end &&
                        run_.current != nullptr && run_.current->op == Op::Call &&
                        run_.current->instruction->getType()->isScalableTy() &&
                        (wordOf(address) + size - 1) / smallestPage ==
                            (object->address + object->end - 1) / smallestPage;
    throw Stop{Ending::Undefined, write ? "a write out of bounds" : "a read out of bounds",
               probes ? Doubt::SamePage : Doubt::None};
  }
  // A load from a stack object outside its lifetime only gives poison.
  if (!object->alive && (write || run_.covers || object->kind != Object::Kind::Stack))
    throw Stop{Ending::Undefined, "an access to an object that is not alive", object->doubt};
  run_.seen.misaligned = (wordOf(address) & (align - 1)) != 0 ||
                         (align > object->align && address.provenance != 0 && !widened);
  if (run_.seen.misaligned)
    throw Stop{Ending::Undefined, "a misaligned access"};
  if (write && object->constant)
    throw Stop{Ending::Undefined, "a write to a constant"};
  if (run_.audit)
    run_.audit->access(*object, address.provenance, offset, size,
                       write ? Audit::Access::Write : Audit::Access::Read,
                       run_.current != nullptr ? run_.current->instruction : nullptr);
  if (write && run_.historian)
    run_.historian->wrote(wordOf(address), size);
  return {object, offset};
}

void Accesses::read(Location location, llvm::ArrayRef<Field> fields, const Promises* promises,
                    Value& value) {
  Object& object = *location.object;
  for (const Field& field : fields) {
    const std::int64_t offset = location.offset + field.offset;
    if (object.source != 0 && run_.world.buffer(object.source).element == nullptr)
      run_.world.buffer(object.source).element = field.scalar;
    bytes_.resize(field.bytes());
    fetch({&object, offset});
    if (llvm::any_of(bytes_, [](Byte byte) { return byte.has(Byte::Lazy); })) {
      run_.world.settle(bytes_, field, promises);
      memory_.refresh(object, offset, bytes_);
      run_.fuel -= settlingCost;
    }
    noteRead({&object, offset});
    if (!object.alive)
      bytes_.front().marks |= Byte::Poison;
    if (run_.lowered && !field.scalar->isPointerTy())
      for (Byte& byte : bytes_)
        if (byte.has(Byte::Pointer) && memory_.isPlacedByMachine(byte.tag, 64))
          byte = {.marks = Byte::Free, .free = 0xff};
    bytes_.front().addDoubt(object.doubt);
    run_.codec.decode(field, bytes_, value);
    run_.doubts |= value.back().doubt != Doubt::None;
    run_.fuel -= fieldCost;
  }
}

void Accesses::write(Location location, llvm::ArrayRef<Field> fields, const Value& value) {
  Object& object = *location.object;
  if (run_.audit)
    run_.audit->stores(value, object);
  llvm::ArrayRef<Lane> lanes = value;
  for (const Field& field : fields) {
    if (object.source != 0 && run_.world.buffer(object.source).element == nullptr)
      run_.world.buffer(object.source).element = field.scalar;
    bytes_.resize(field.bytes());
    run_.codec.encode(field, lanes.take_front(field.lanes), bytes_);
    lanes = lanes.drop_front(field.lanes);
    deposit({&object, static_cast<std::int64_t>(location.offset + field.offset)});
    run_.fuel -= fieldCost;
  }
}

void Accesses::copy(Location to, Location from, std::uint64_t size) {
  run_.spend(size / 4);
  bytes_.resize(size);
  fetch(from);
  noteRead(from);
  // LLVM copies memory by way of integers, which spreads poison from one byte to its neighbours.
  const auto isPoison = [](Byte byte) { return byte.has(Byte::Poison | Byte::MaybePoison); };
  const bool spreads =
      run_.covers && llvm::any_of(bytes_, isPoison) && !llvm::all_of(bytes_, isPoison);
  if (const Doubt doubt = spreads ? Doubt::PartlyPoisonCopy : from.object->doubt;
      doubt != Doubt::None)
    for (Byte& byte : bytes_)
      byte.addDoubt(doubt);
  deposit(to);
}

void Accesses::fill(Location to, Byte byte, std::uint64_t size) {
  run_.spend(size / 16);
  if (to.object->kind == Object::Kind::Nowhere || isShared(*to.object)) {
    run_.spend(size);
    bytes_.assign(size, byte);
    deposit(to);
    return;
  }
  const std::int64_t end = to.offset + size;
  for (std::int64_t at = to.offset; at < end;) {
    Page& page = memory_.writable(*to.object, at);
    const unsigned start = Memory::within(at);
    const unsigned count = std::min<std::int64_t>(Page::size - start, end - at);
    page.fill(start, count, byte);
    at += count;
  }
}

/// The first load of a part of the input is common. This settles it where it lies, after which it
/// is like any other simple load.
bool Accesses::loadInput(Step& step, Location location) {
  Object& object = *location.object;
  if (!step.has(Step::Simple) || run_.hasDeeds || object.source == 0)
    return false;
  const Field& field = step.detail->shape.fields.front();
  if (llvm::Type*& element = run_.world.buffer(object.source).element; element == nullptr)
    element = field.scalar;
  if (run_.world.settle(memory_.readable(object, location.offset), Memory::within(location.offset),
                        field, &step.detail->contract.result))
    run_.fuel -= settlingCost;
  if (!loadQuickly(memory_, step))
    return false;
  run_.fuel -= fieldCost;
  return true;
}

void Accesses::load(Step& step) {
  const Promises& promises = step.detail->contract.result;
  if (!run_.audit && !run_.hasDeeds && loadQuickly(memory_, step)) {
    if (promises.restricts)
      run_.keep(step.result, promises);
    return;
  }
  if ((run_.lowered || run_.native) && accessSink(run_, step))
    return;
  const Shape& shape = step.detail->shape;
  const Lane& pointer = step.first->front();
  if (reachesDevice(run_, step, pointer)) {
    noteVolatile(run_, step, pointer, nullptr);
    drawVolatile(run_, step);
    run_.keep(step.result, promises);
    return;
  }
  const Location location = locate(pointer, shape.size, step.align, false);
  noteAtomic(run_, step, location);
  if (step.has(Step::Volatile) && noteVolatile(run_, step, pointer, nullptr) &&
      !location.object->renamable && !location.object->constant &&
      step.instruction->getType()->isIntegerTy() && run_.world.happens(1, 4)) {
    // The memory is a device's. LangRef leaves open what other loads find there afterwards.
    drawVolatile(run_, step);
    fill(location, {.marks = Byte::Free | Byte::MaybePoison, .free = 0xff}, shape.size);
  } else if (!loadInput(step, location)) {
    loaded_.clear();
    read(location, shape.fields, &promises, loaded_);
    assign(step.result, loaded_);
  }
  addDoubt(step.result, pointer.doubt);
  if (step.has(Step::Promised))
    run_.keep(step.result, promises);
}

void Accesses::store(Step& step) {
  if (!run_.audit && !run_.historian && !run_.hasDeeds && storeQuickly(memory_, step))
    return;
  if ((run_.lowered || run_.native) && accessSink(run_, step))
    return;
  const Shape& shape = step.detail->shape;
  const Lane& pointer = step.second->front();
  if (reachesDevice(run_, step, pointer)) {
    noteVolatile(run_, step, pointer, step.first);
    return;
  }
  const Location location = locate(pointer, shape.size, step.align, true);
  noteAtomic(run_, step, location);
  if (step.has(Step::Volatile))
    noteVolatile(run_, step, pointer, step.first);
  if (step.has(Step::Volatile) && !step.instruction->isAtomic())
    noteVolatileStore(run_, location, *step.first, shape);
  if (shape.padded)
    fill(location, Byte::undef(), shape.size);
  write(location, shape.fields, *step.first);
}

void Accesses::atomic(Step& step) {
  const Shape& shape = step.detail->shape;
  const Location location = locate(step.first->front(), shape.size, step.align, true);
  if (run_.audit)
    locate(step.first->front(), shape.size, step.align, false);
  noteAtomic(run_, step, location);
  llvm::Type& type = *step.instruction->getOperand(1)->getType();
  if (const auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(step.instruction))
    step.result =
        exchange(location, type, step.second->front(), *step.detail->operands[2], swap->isWeak());
  else
    step.result =
        update(location, type, llvm::cast<Update>(step.instruction)->getOperation(), *step.second);
}

Value Accesses::exchange(Location location, llvm::Type& type, const Lane& expected,
                         const Value& wanted, bool weak) {
  const Shape shape(type, run_.layout);
  Value old;
  read(location, shape.fields, nullptr, old);
  if (old.size() != 1 || !old.front().isExact() || !expected.isExact())
    throw Stop{Ending::Undecided, "an exchange that depends on a free choice"};
  const bool equal = old.front().bits == expected.bits;
  const Doubt outcome =
      doubtOf(old) | expected.doubt | (weak && equal ? Doubt::WeakExchange : Doubt::None);
  Value kept = equal ? wanted : old;
  run_.doubt(kept, outcome);
  if (equal || outcome != Doubt::None)
    write(location, shape.fields, kept);
  old.emplace_back(APInt(1, equal ? 1 : 0)).doubt = outcome;
  return old;
}

Value Accesses::update(Location location, llvm::Type& type, Update::BinOp operation,
                       const Value& operand) {
  const Shape shape(type, run_.layout);
  const bool commuting = commutes(operation) && isShared(*location.object);
  for (std::uint64_t i = 0; commuting && i < shape.size; ++i)
    run_.updatesMet |= run_.seen.races.update(
        run_.item, location.object->address + location.offset + i,
        (operation == Update::Sub ? Update::Add : operation) << 8 | (shape.size + i) % 256);
  const llvm::SaveAndRestore quiet(commuting_, commuting);
  Value old;
  read(location, shape.fields, nullptr, old);
  Value written = operand;
  if (operation != Update::Xchg) {
    const APInt& left = old.front().bits;
    const APInt& right = operand.front().bits;
    const bool exact = old.size() == 1 && old.front().isExact() && operand.front().isExact();
    const std::optional<APInt> bits = exact ? updated(operation, left, right) : std::nullopt;
    written = bits    ? Value{Lane(*bits)}
              : exact ? updatedFloat(operation, type, left, right, run_)
                      : unknownValue(type, run_.layout);
    addDoubt(written, doubtOf(old) | doubtOf(operand));
  }
  write(location, shape.fields, written);
  run_.usedUpdate |= commuting && !run_.current->instruction->use_empty();
  if (commuting && run_.crowded)
    old.front().free.setAllBits();
  return old;
}

} // namespace irstep::check
