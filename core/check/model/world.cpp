#include "core/check/model/world.h"

#include "core/check/model/address_spaces.h"

#include <llvm/Support/xxhash.h>

namespace irstep::check {
namespace {

constexpr std::uint64_t firstAddress = 0x4000'0000;
constexpr std::uint64_t room = 1 << 19;

void keepInRange(llvm::APInt& bits, llvm::ArrayRef<llvm::ConstantRange> ranges) {
  const auto holds = [&](const llvm::ConstantRange& range) { return range.contains(bits); };
  if (ranges.empty() || ranges.front().isEmptySet() || llvm::any_of(ranges, holds))
    return;
  const llvm::ConstantRange& range = ranges.front();
  bits = range.getLower() + bits.urem(range.getUpper() - range.getLower());
}

/// A pointer that holds a descriptor, with no bound. If it has an offset, that is not 0, so that it
/// shows when it is dropped.
Lane describeBuffer(std::uint64_t address, unsigned width) {
  const std::uint64_t offset = width > 128 ? 256 : 0;
  const std::uint64_t stride = width == 160 ? 0 : 16;
  const llvm::APInt descriptor(128, {(address - offset) | stride << 48, 0xffff'ffff});
  return Lane(descriptor.zext(width).shl(width - 128) | offset);
}

} // namespace

World::World(Symbols& symbols)
    : symbols_(symbols), codec_{.bigEndian = symbols.layout().isBigEndian()} {
  // References to buffers are held while others are added.
  buffers_.reserve(firstSymbolProvenance);
}

void World::reset(const Input& input) {
  input_ = &input;
  buffers_.clear();
  numbers_.clear();
  lines_.clear();
  lineNumbers_.clear();
  lastLine_ = {};
  draws_.clear();
  launch_.reset();
  handedOut_.clear();
  wasRead_ = false;
}

std::uint32_t World::bufferNear(std::uint64_t address) const {
  const std::uint64_t index = (address - Buffer::lowest - firstAddress) / room;
  return index < buffers_.size() && buffers_[index].address != 0 ? index + 1 : 0;
}

bool World::isForBuffers(std::uint64_t address) {
  return (address - Buffer::lowest - firstAddress) / room < firstSymbolProvenance;
}

[[gnu::noinline]] void World::findLine(std::uint32_t number) {
  const auto [entry, isNew] = lineNumbers_.try_emplace(number, lines_.size());
  if (isNew)
    lines_.emplace_back().fill({.marks = Byte::Lazy});
  lastLine_ = *entry;
}

inline Byte& World::slotOf(std::uint32_t tag) {
  if (tag / lineSize != lastLine_.first)
    findLine(tag / lineSize);
  return lines_[lastLine_.second][tag % lineSize];
}

inline bool World::isSettled(std::uint32_t tag) {
  return !slotOf(tag).has(Byte::Lazy);
}

std::uint32_t World::addBuffer(Buffer buffer) {
  if (buffers_.size() + 1 == firstSymbolProvenance)
    throw Stop{Ending::Unsupported, "too many buffers"};
  buffers_.push_back(buffer);
  const std::uint32_t number = buffers_.size();
  numbers_[buffer.owner >> 1] = number;
  for (const Given& given : input_->ownedBy(buffer.owner)) {
    const std::int64_t end = given.place.offset + fieldOf(*given.type, symbols_.layout()).bytes();
    if (given.place.offset < Buffer::lowest || end > Buffer::highest ||
        isSettled(lazyByte(number, given.place.offset).tag))
      continue;
    Buffer& added = this->buffer(number);
    added.begin = std::min(added.begin, given.place.offset);
    added.end = std::max(added.end, end);
    put(given, number);
  }
  return number;
}

std::uint32_t World::contentsOf(const Symbol& global) {
  if (const std::uint32_t known = numbers_.lookup(global.key >> 1))
    return known;
  Definition& definition = global.before ? *global.before : *global.after;
  const bool initial = (input_->seed & 16) == 0 && definition.variable->hasInitializer() &&
                       !llvm::isa<llvm::UndefValue>(definition.variable->getInitializer());
  return addBuffer({.owner = global.key,
                    .nameable = true,
                    .global = &global,
                    .initializer = initial ? symbols_.imageOf(definition) : nullptr});
}

std::uint32_t World::scratch(std::uint64_t key) {
  const std::uint32_t known = numbers_.lookup(key >> 1);
  return known != 0 ? known : addBuffer({.owner = key});
}

std::uint32_t World::pointee(Place place, unsigned addressSpace, std::uint32_t parent,
                             bool nameable) {
  if (const std::uint32_t known = numbers_.lookup(place.pointee() >> 1))
    return known;
  const Given* given = input_->find(place);
  const std::int64_t skew = given && given->kind == Given::Kind::Buffer ? given->distance : 0;
  return addBuffer({.owner = place.pointee(),
                    .address = firstAddress + buffers_.size() * room + skew,
                    .place = place,
                    .parent = parent,
                    .depth = parent != 0 ? buffer(parent).depth + 1 : 0,
                    .addressSpace = addressSpace,
                    .nameable = nameable});
}

void World::choosePointer(Given& given, const Promises* promises, std::uint32_t buffer) {
  const std::uint64_t seed = input_->seed;
  const std::uint64_t random = mix(seed, given.place.pointee());
  const bool needed = promises != nullptr && (promises->nonnull || promises->dereferenceable != 0);
  given.kind = Given::Kind::Buffer;
  // An empty container and a position in it are several nulls at once.
  const bool empty = (seed & 0x700) == 0x600 && random % 4 != 0;
  if (!needed && (empty || (buffer == 0 && seed % 4 == 2 && random % 8 == 0)))
    given.kind = Given::Kind::Number;
  if (buffer == 0 || given.kind == Given::Kind::Number)
    return;
  // Lists and trees must end, and a pair of pointers is often the two ends of an array.
  Buffer& holder = this->buffer(buffer);
  // Code that never tests for null gets far only if there is none.
  const bool null = (seed & 256) != 0
                        ? holder.depth >= 6
                        : holder.depth >= 4 || (seed != 0 && random % 8 <= holder.depth * 2);
  // Targets take pointers into different address spaces not to alias.
  const bool generic = given.type->getPointerAddressSpace() == 0;
  const bool paired = generic && (seed & 64) != 0 && holder.lastPointer &&
                      std::abs(*holder.lastPointer - given.place.offset) <= 16;
  if (paired) {
    given.kind = Given::Kind::Alias;
    given.sibling = *holder.lastPointer;
    given.distance = (given.place.offset - given.sibling) * static_cast<int>((random >> 8) % 7);
  } else if (null && !needed) {
    given.kind = Given::Kind::Number;
  } else if (generic) {
    holder.lastPointer = given.place.offset;
  }
}

Given World::choose(Place place, llvm::Type& scalar, const Promises* promises,
                    std::uint32_t buffer) {
  Given given{.place = place,
              .type = &scalar,
              .bits = llvm::APInt(fieldOf(scalar, symbols_.layout()).width, 0)};
  if (scalar.isPointerTy()) {
    choosePointer(given, promises, buffer);
    return given;
  }
  if (const std::uint64_t seed = input_->seed; seed != 0) {
    const std::uint64_t random = mix(seed, place.pointee());
    auto spread = static_cast<Spread>((place.owner == Place::arguments ? seed : seed / 4) % 4);
    // A run seldom gets far if every count and index is extreme.
    if (spread >= Spread::Boundary && (seed & 128) != 0 && given.bits.getBitWidth() > 8 &&
        (random >> 60) < 10)
      spread = Spread::Small;
    given.bits = pickNumber(scalar, spread, random);
  }
  if (promises != nullptr && scalar.isIntegerTy()) {
    keepInRange(given.bits, promises->range);
    keepInRange(given.bits, promises->listedRanges);
  }
  return given;
}

Lane World::realize(const Given& given, std::uint32_t buffer, bool nameable) {
  const unsigned width = fieldOf(*given.type, symbols_.layout()).width;
  wasRead_ = true;
  if (given.kind == Given::Kind::Number)
    return Lane(given.bits);
  if (given.kind == Given::Kind::Poison)
    return Lane::poisonOf(width);
  if (given.kind == Given::Kind::Undef)
    return Lane::undefOf(width);
  if (width < 32)
    throw Stop{Ending::Unsupported, "pointers of fewer than 32 bits"};
  if (given.kind == Given::Kind::Global) {
    const Symbol* global = symbols_.withKey(given.sibling);
    const auto isOpen = [](const Definition* each) {
      return each != nullptr && each->variable != nullptr && !each->internal && !each->alias &&
             !each->weak && !each->variable->isConstant();
    };
    if (global == nullptr || !isOpen(global->before.get()) || !isOpen(global->after.get()))
      throw Stop{Ending::Undefined, "a pointer to a global that no caller can write"};
    return Lane(llvm::APInt(width, global->address + given.distance), global->provenance);
  }
  const bool alias = given.kind == Given::Kind::Alias;
  const std::uint32_t number =
      pointee(alias ? Place{given.place.owner, given.sibling} : given.place,
              given.type->getPointerAddressSpace(), buffer, nameable);
  Buffer& target = this->buffer(number);
  const std::int64_t offset =
      alias ? std::clamp(given.distance, Buffer::lowest, Buffer::highest) : 0;
  target.begin = std::min(target.begin, offset);
  target.end = std::max(target.end, offset);
  if (width >= 128 && space::hasDescriptor(given.type->getPointerAddressSpace()))
    return describeBuffer(target.address + offset, width);
  return Lane(llvm::APInt(width, target.address + offset), number);
}

Lane World::draw(Place place, llvm::Type& scalar, const Promises* promises, bool nameable,
                 const Symbol* callee) {
  const Given* stated = input_->find(place);
  const Given given =
      stated != nullptr && stated->type == &scalar ? *stated : choose(place, scalar, promises, 0);
  if (nameable)
    draws_.push_back({given, 0, callee});
  return realize(given, 0, nameable);
}

const Launch& World::launch(const llvm::Function& entry) {
  if (launch_)
    return *launch_;
  if (!entry.getParent()->getTargetTriple().isAMDGCN())
    return launch_.emplace();
  const Symbol* symbol = symbols_.ownerOf(entry);
  if (symbol == nullptr)
    symbol = symbols_.find(entry.getName());
  const Definition* definition = symbol != nullptr ? symbol->before.get() : nullptr;
  if (definition == nullptr || !definition->launches)
    return launch_.emplace();
  wasRead_ = true;
  return launch_.emplace(definition->launches->of(*input_));
}

Value World::argument(const Symbol& entry, unsigned index, unsigned item) {
  const llvm::Function& function = *entry.before->function;
  const bool first = !entry.before->launches || item == launch(function).firstItem();
  const bool uniform = !entry.before->launches || isUniformArgument(function, index);
  const Promises& promises = entry.before->contract.parameters[index];
  Value value;
  for (llvm::Type* scalar : laneTypes(*function.getArg(index)->getType())) {
    Place place = Place::ofArgument(index, value.size());
    const std::uint64_t seed = input_->seed;
    if (!uniform &&
        (input_->find(place.ofItem(item)) != nullptr ||
         (!first && seed != 0 && mix(~seed, index) % (scalar->isPointerTy() ? 3 : 6) != 0)))
      place = place.ofItem(item);
    if (first) {
      value.push_back(draw(place, *scalar, &promises, true));
      continue;
    }
    const auto [known, isNew] = handedOut_.try_emplace({place.owner, place.offset});
    if (isNew)
      known->second = draw(place, *scalar, &promises, true);
    value.push_back(known->second);
  }
  return value;
}

std::uint32_t World::registerWord(llvm::StringRef name, unsigned item) {
  Place place{llvm::xxh3_64bits(name), item};
  if (input_->seed == 0 && input_->find(place) == nullptr)
    place.offset = 0;
  const auto [known, isNew] = handedOut_.try_emplace({place.owner, place.offset});
  if (isNew) {
    known->second = draw(place, *llvm::Type::getInt32Ty(symbols_.context()), nullptr, true);
    draws_.back().name = registerNames_.insert(name).first->getKey();
  }
  return wordOf(known->second);
}

Lane World::reply(std::uint64_t key, unsigned item, std::uint64_t count, llvm::Type& scalar) {
  return draw({mix(key, item), static_cast<std::int64_t>(count)}, scalar, nullptr, false);
}

void World::put(const Given& given, std::uint32_t buffer) {
  const bool nameable = this->buffer(buffer).nameable;
  if (nameable)
    draws_.push_back({given, buffer});
  const Field field = fieldOf(*given.type, symbols_.layout());
  llvm::SmallVector<Byte, 16> bytes(field.bytes());
  codec_.encode(field, realize(given, buffer, nameable), bytes);
  std::uint32_t tag = lazyByte(buffer, given.place.offset).tag;
  for (const Byte& byte : bytes)
    slotOf(tag++) = byte;
}

void World::fill(std::uint32_t tag, llvm::Type& scalar, const Promises* promises) {
  const std::uint32_t number = tag >> offsetBits;
  const std::int64_t offset = (tag & (room - 1)) + Buffer::lowest;
  const Buffer& source = buffer(number);
  const Place place{source.owner, offset};
  if (source.initializer == nullptr) {
    put(choose(place, scalar, promises, number), number);
    return;
  }
  const Field field = fieldOf(scalar, symbols_.layout());
  llvm::SmallVector<Byte, 16> bytes(field.bytes());
  for (unsigned i = 0; i < bytes.size(); ++i) {
    const auto page = source.initializer->find((offset + i) / Page::size);
    if (page != source.initializer->end())
      bytes[i] = page->second.get((offset + i) % Page::size);
    slotOf(tag + i) = bytes[i];
  }
  wasRead_ = true;
  Value value;
  codec_.decode(field, bytes, value);
  if (value.front().isExact() && llvm::none_of(bytes, [](Byte byte) { return byte.marks != 0; }))
    draws_.push_back({{.place = place, .type = &scalar, .bits = value.front().bits}, number});
}

void World::settle(llvm::MutableArrayRef<Byte> bytes, const Field& field,
                   const Promises* promises) {
  bool whole = field.lanes == 1;
  for (unsigned i = 0; whole && i < bytes.size(); ++i)
    whole =
        bytes[i].has(Byte::Lazy) && bytes[i].tag == bytes[0].tag + i && !isSettled(bytes[i].tag);
  if (whole)
    fill(bytes[0].tag, *field.scalar, promises);
  for (Byte& byte : bytes)
    byte = settled(byte);
}

bool World::settle(Page& page, unsigned at, const Field& field, const Promises* promises) {
  const unsigned size = field.bytes();
  const std::uint32_t tag = page.tags[at];
  if (at + size > Page::size || tag % lineSize + size > lineSize)
    return false;
  for (unsigned i = 0; i < size; ++i)
    if (page.marks[at + i] != Byte::Lazy || page.tags[at + i] != tag + i)
      return false;
  const auto isLazy = [](const Byte& byte) { return byte.has(Byte::Lazy); };
  const unsigned open = llvm::count_if(llvm::ArrayRef(&slotOf(tag), size), isLazy);
  if (open == size)
    fill(tag, *field.scalar, promises);
  else if (open != 0)
    return false;
  const Byte* bytes = &slotOf(tag);
  for (unsigned i = 0; i < size; ++i)
    page.set(at + i, bytes[i]);
  return true;
}

Byte World::peek(std::uint32_t number, std::int64_t offset) {
  if (const std::uint32_t tag = lazyByte(number, offset).tag; isSettled(tag))
    return slotOf(tag);
  const Buffer& source = buffer(number);
  if (source.initializer == nullptr)
    return {static_cast<std::uint8_t>(
        choose({source.owner, offset}, *llvm::Type::getInt8Ty(symbols_.context()), nullptr, number)
            .bits.getZExtValue())};
  const auto page = source.initializer->find(offset / Page::size);
  return page != source.initializer->end() ? page->second.get(offset % Page::size) : Byte();
}

Byte World::settled(Byte byte) {
  if (!byte.has(Byte::Lazy))
    return byte;
  Byte result = slotOf(byte.tag);
  if (result.has(Byte::Lazy)) {
    fill(byte.tag, *llvm::Type::getInt8Ty(symbols_.context()), nullptr);
    result = slotOf(byte.tag);
  }
  result.addDoubt(byte.doubt());
  return result;
}

} // namespace irstep::check
