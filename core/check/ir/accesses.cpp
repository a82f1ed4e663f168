#include "core/check/ir/accesses.h"

#include <cstring>

namespace irstep::check {
namespace {

using llvm::APInt;
using Update = llvm::AtomicRMWInst;

constexpr std::uint64_t pointerMarks = 0x0101'0101'0101'0101 * Byte::Pointer | Byte::PointerStart;

std::uint64_t readWord(const std::uint8_t* from, unsigned size) {
  const auto as = [&](auto word) -> std::uint64_t {
    std::memcpy(&word, from, sizeof word);
    return word;
  };
  if (size <= 2)
    return size == 1 ? *from : as(std::uint16_t{});
  return size == 4 ? as(std::uint32_t{}) : as(std::uint64_t{});
}

void writeWord(std::uint8_t* to, unsigned size, std::uint64_t word) {
  switch (size) {
  case 1:
    *to = word;
    break;
  case 2:
    std::memcpy(to, &word, 2);
    break;
  case 4:
    std::memcpy(to, &word, 4);
    break;
  default:
    std::memcpy(to, &word, 8);
  }
}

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

/// The page that holds all of a simple access, if nothing about the access is unusual.
Page* pageFor(const Step& step, const Lane& pointer, const Object* object, unsigned& at) {
  if (object == nullptr || !pointer.isExact() || !object->alive || pointer.width() > 64)
    return nullptr;
  const std::int64_t offset = object->offsetOf(pointer);
  const unsigned size = step.width / 8;
  at = Memory::within(offset);
  if (!object->holds(offset, size) || (wordOf(pointer) & (step.align - 1)) != 0 ||
      step.align > object->align || at + size > Page::size)
    return nullptr;
  return object->pageAt(offset);
}

inline bool quickLoad(Memory& memory, Step& step) {
  const Lane& pointer = step.first->front();
  unsigned at = 0;
  const Page* page = pageFor(step, pointer, memory.known(pointer.provenance), at);
  if (page == nullptr)
    return false;
  const unsigned size = step.width / 8;
  std::uint32_t provenance = 0;
  if (const std::uint64_t marks = readWord(&page->marks[at], size); marks != 0) {
    if (marks != (pointerMarks & (~std::uint64_t{0} >> (64 - step.width))) ||
        page->tags[at] != page->tags[at + size - 1])
      return false;
    provenance = step.has(Step::Pointer) ? page->tags[at] : 0;
  }
  setWord(step.result.front(), readWord(&page->data[at], size), provenance);
  return true;
}

inline bool quickStore(Memory& memory, const Step& step) {
  const Lane& value = step.first->front();
  const Lane& pointer = step.second->front();
  Object* object = memory.known(pointer.provenance);
  if (object != nullptr && object->pages.empty() && object->kind == Object::Kind::Stack)
    memory.writable(*object, 0);
  unsigned at = 0;
  Page* page = pageFor(step, pointer, object, at);
  if (page == nullptr || page->epoch != memory.epoch() || !isExactWord(value))
    return false;
  const unsigned size = step.width / 8;
  const bool based = step.has(Step::Pointer) && value.provenance != 0;
  writeWord(&page->data[at], size, wordOf(value));
  writeWord(&page->marks[at], size, based ? pointerMarks : 0);
  if (based)
    std::fill_n(page->tags.begin() + at, size, value.provenance);
  return true;
}

void noteVolatile(Run& run, const Step& step, const Lane& pointer, const Value* stored) {
  // Nothing outside knows the address of the others, and a pass may split accesses to them.
  if (const Object* object = run.memory.objectOf(pointer); object == nullptr || object->renamable)
    return;
  Event event{.kind = stored != nullptr ? Event::Kind::Store : Event::Kind::Load,
              .key = mix(step.detail->shape.size, stored != nullptr ? 5 : 6)};
  event.arguments.push_back(
      {Value{pointer}, llvm::getLoadStorePointerOperand(step.instruction)->getType()});
  if (stored != nullptr)
    event.arguments.push_back({*stored, llvm::getLoadStoreType(step.instruction)});
  run.spend(10);
  run.record(std::move(event));
}

} // namespace

Location Accesses::locate(const Lane& pointer, std::uint64_t size, std::uint64_t align,
                          bool write) {
  const Lane address = run_.settle(pointer, "an access through a poison pointer");
  if (address.width() > 64)
    throw Stop{Ending::Unsupported, "an access through a wide pointer"};
  Object* object = memory_.objectOf(address);
  if (object == nullptr || object->kind == Object::Kind::Nowhere)
    throw Stop{Ending::Undefined,
               address.bits.isZero() ? "an access through null" : "an access to no object"};
  const std::int64_t offset = object->offsetOf(address);
  run_.stretch(*object, offset, size);
  if (!object->holds(offset, size)) {
    run_.seen.strayed = {object, offset};
    throw Stop{Ending::Undefined, write ? "a write out of bounds" : "a read out of bounds"};
  }
  // A load from a stack object outside its lifetime only gives poison.
  if (!object->alive && (write || run_.covers || object->kind != Object::Kind::Stack))
    throw Stop{Ending::Undefined, "an access to an object that is not alive"};
  run_.seen.misaligned =
      (wordOf(address) & (align - 1)) != 0 || (align > object->align && address.provenance != 0);
  if (run_.seen.misaligned)
    throw Stop{Ending::Undefined, "a misaligned access"};
  if (write && object->constant)
    throw Stop{Ending::Undefined, "a write to a constant"};
  if (run_.audit)
    run_.audit->access(*object, address.provenance, offset, size,
                       write ? Audit::Access::Write : Audit::Access::Read,
                       run_.current->instruction);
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
    memory_.read(object, offset, bytes_);
    if (llvm::any_of(bytes_, [](Byte byte) { return byte.has(Byte::Lazy); })) {
      run_.world.settle(bytes_, field, promises);
      // This changes nothing that the bytes stand for, so it is not a write.
      for (unsigned i = 0; i < bytes_.size(); ++i)
        memory_.readable(object, offset + i).set(Memory::within(offset + i), bytes_[i]);
      run_.fuel -= 12;
    }
    if (!object.alive)
      bytes_.front().marks |= Byte::Poison;
    run_.codec.decode(field, bytes_, value);
    run_.fuel -= 4;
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
    memory_.write(object, location.offset + field.offset, bytes_);
    run_.fuel -= 4;
  }
}

void Accesses::copy(Location to, Location from, std::uint64_t size) {
  run_.spend(size / 4);
  bytes_.resize(size);
  memory_.read(*from.object, from.offset, bytes_);
  // LLVM copies memory by way of integers, which spreads poison from one byte to its neighbours.
  const auto isPoison = [](Byte byte) { return byte.has(Byte::Poison | Byte::MaybePoison); };
  if (run_.covers && llvm::any_of(bytes_, isPoison) && !llvm::all_of(bytes_, isPoison))
    run_.seen.doubt = "a copy of memory that is partly poison";
  memory_.write(*to.object, to.offset, bytes_);
}

void Accesses::fill(Location to, Byte byte, std::uint64_t size) {
  run_.spend(size / 16);
  const std::int64_t end = to.offset + size;
  for (std::int64_t at = to.offset; at < end;) {
    Page& page = memory_.writable(*to.object, at);
    const unsigned start = Memory::within(at);
    const unsigned count = std::min<std::int64_t>(Page::size - start, end - at);
    std::fill_n(page.data.begin() + start, count, byte.data);
    std::fill_n(page.marks.begin() + start, count, byte.marks);
    std::fill_n(page.free.begin() + start, count, byte.free);
    at += count;
  }
}

void Accesses::load(Step& step) {
  const Promises& promises = step.detail->contract.result;
  if (step.has(Step::Simple) && !run_.audit && quickLoad(memory_, step)) {
    if (promises.restricts)
      run_.keep(step.result, promises);
    return;
  }
  const Shape& shape = step.detail->shape;
  const Lane& pointer = step.first->front();
  const Location location = locate(pointer, shape.size, step.align, false);
  if (step.has(Step::Volatile))
    noteVolatile(run_, step, pointer, nullptr);
  loaded_.clear();
  read(location, shape.fields, &promises, loaded_);
  step.result = loaded_;
  if (step.has(Step::Promised))
    run_.keep(step.result, promises);
}

void Accesses::store(const Step& step) {
  if (step.has(Step::Simple) && !run_.audit && !run_.historian && quickStore(memory_, step))
    return;
  const Shape& shape = step.detail->shape;
  const Lane& pointer = step.second->front();
  const Location location = locate(pointer, shape.size, step.align, true);
  if (step.has(Step::Volatile))
    noteVolatile(run_, step, pointer, step.first);
  if (shape.padded && run_.covers)
    fill(location, Byte::undef(), shape.size);
  write(location, shape.fields, *step.first);
}

void Accesses::atomic(Step& step) {
  const Shape& shape = step.detail->shape;
  const Location location = locate(step.first->front(), shape.size, step.align, true);
  if (run_.audit)
    locate(step.first->front(), shape.size, step.align, false);
  Value old;
  read(location, shape.fields, nullptr, old);
  const Lane& operand = step.second->front();
  const bool exact = old.size() == 1 && old.front().isExact() && operand.isExact();
  const auto* update = llvm::dyn_cast<Update>(step.instruction);
  if (update == nullptr) {
    if (!exact)
      throw Stop{Ending::Undecided, "an exchange that depends on a free choice"};
    if (llvm::cast<llvm::AtomicCmpXchgInst>(step.instruction)->isWeak())
      run_.seen.doubt = "a weak exchange, which may fail";
    const bool equal = old.front().bits == operand.bits;
    if (equal)
      write(location, shape.fields, *step.detail->operands[2]);
    old.emplace_back(APInt(1, equal ? 1 : 0));
  } else if (update->getOperation() == Update::Xchg) {
    write(location, shape.fields, *step.second);
  } else {
    const std::optional<APInt> bits =
        exact ? updated(update->getOperation(), old.front().bits, operand.bits) : std::nullopt;
    write(location, shape.fields,
          bits ? Value{Lane(*bits)} : unknownValue(*update->getType(), run_.layout));
  }
  step.result = std::move(old);
}

void Accesses::maskedAccess(Step& step, llvm::Intrinsic::ID id) {
  using namespace llvm::Intrinsic;
  const auto& call = llvm::cast<llvm::CallBase>(*step.instruction);
  const bool writes = id == masked_store || id == masked_scatter || id == masked_compressstore;
  const bool scattered = id == masked_gather || id == masked_scatter;
  const bool packed = id == masked_expandload || id == masked_compressstore;
  const Operation::Operands operands = step.detail->operands;
  const Value& pointers = *operands[writes ? 1 : 0];
  const Value& mask = *operands[writes ? 2 : 1];
  llvm::Type& scalar = *(writes ? call.getArgOperand(0) : &call)->getType()->getScalarType();
  const Field field = fieldOf(scalar, run_.layout);
  if (field.width % 8 != 0)
    throw Stop{Ending::Unsupported, "a masked access to parts of bytes"};
  const std::uint64_t align = call.getParamAlign(writes ? 1 : 0).valueOrOne().value();
  Value result;
  std::uint64_t taken = 0;
  for (unsigned i = 0; i < mask.size(); ++i) {
    if (!mask[i].isExact())
      throw Stop{Ending::Undecided, "a mask that is not settled"};
    if (mask[i].bits.isZero()) {
      if (!writes)
        result.push_back((*operands[2])[i]);
      continue;
    }
    Lane pointer = pointers[scattered ? i : 0];
    const std::uint64_t distance = scattered ? 0 : (packed ? taken++ : i) * field.bytes();
    pointer.bits += distance;
    const Location location =
        locate(pointer, field.bytes(), llvm::MinAlign(align, distance), writes);
    if (writes)
      write(location, field, Value{(*operands[0])[i]});
    else
      read(location, field, nullptr, result);
  }
  step.result = std::move(result);
}

} // namespace irstep::check
