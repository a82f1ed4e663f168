#include "core/check/model/memory.h"

#include "core/check/model/address_spaces.h"
#include "core/check/model/text.h"

#include <fmt/format.h>

#include <numeric>

namespace irstep::check {
namespace {

constexpr std::uint64_t largestOffset = 1 << 24;
constexpr std::size_t mostPages = 1 << 17;

} // namespace

std::string nameOf(const llvm::Value& value) {
  std::string name;
  llvm::raw_string_ostream stream(name);
  value.printAsOperand(stream, false);
  return name;
}

std::string nameOfArgument(const llvm::Function& entry, Place place) {
  const std::optional<unsigned> item = place.item();
  return nameOf(*entry.getArg(place.argument())) + (item ? fmt::format("@{}", *item) : "");
}

void Memory::reset(const Setup& setup) {
  for (const Object* object : shared_)
    table_[object->provenance] = nullptr;
  table_.resize(firstLocal_);
  firstLocal_ = firstSymbolProvenance + symbols_.all().size();
  table_.resize(firstLocal_);
  shared_.clear();
  written_.clear();
  sparePages_.clear();
  objectCount_ = pageCount_ = used_ = 0;
  epoch_ = 1;
  setup_ = setup;
  Object& nowhere = newObject();
  nowhere.provenance = derive(nowhere);
}

Object& Memory::newObject() {
  if (objectCount_ == objects_.size())
    objects_.emplace_back();
  Object& object = objects_[objectCount_++];
  std::vector<Page*> pages = std::move(object.pages);
  pages.clear();
  object = {.pages = std::move(pages)};
  return object;
}

Page& Memory::newPage() {
  if (!sparePages_.empty()) {
    Page* page = sparePages_.back();
    sparePages_.pop_back();
    return *page;
  }
  if (pageCount_ == mostPages)
    throw Stop{Ending::Unsupported, "too much memory"};
  if (pageCount_ == pages_.size())
    pages_.emplace_back();
  return pages_[pageCount_++];
}

std::uint32_t Memory::derive(Object& object) {
  table_.push_back(&object);
  return table_.size() - 1;
}

void Memory::describeGlobal(Object& object, const Symbol& symbol) {
  Definition* definition = symbol.on(setup_.side);
  if (definition == nullptr || definition->alias)
    throw Stop{Ending::Unsupported, "a global that is not modelled"};
  const bool mergeable = definition->mergeable || (symbol.after && symbol.after->mergeable);
  object.symbol = &symbol;
  object.address = symbol.address;
  if (definition->function != nullptr) {
    object.kind = Object::Kind::Function;
    object.renamable = setup_.wholeModule && (mergeable || definition->internal);
    return;
  }
  const llvm::GlobalVariable& variable = *definition->variable;
  // What a step makes, deletes or moves into another global has no contents in common to start
  // from.
  const bool hidden = (definition->internal && setup_.wholeModule) || !symbol.before ||
                      !symbol.after || symbol.after->alias;
  if (definition->align != 0 && symbol.address % definition->align != 0)
    throw Stop{Ending::Unsupported, "a global that is not modelled"};
  object.kind = Object::Kind::Global;
  object.constant = variable.isConstant();
  object.renamable = hidden || (object.constant && mergeable);
  object.end = definition->size;
  if (setup_.ranConstructors && symbol.changed())
    object.doubt = Doubt::Constructors;
  if (definition->doubted)
    object.doubt = Doubt::Annotation;
  if (symbol.purpose != nullptr)
    object.doubt = Doubt::Purpose;
  // A declaration need not state the size of what it names.
  if (!variable.hasInitializer() && object.end == 0)
    object.end = Buffer::highest;
  if (definition->align != 0)
    object.align = definition->align;
  if (setup_.lowered && setup_.kernel && isInSegment(object)) {
    // It holds what an earlier group left there. Arrays with no size all share one place.
    object.renamable = true;
    object.source = definition->size != 0 ? world_.contentsOf(symbol) : 0;
    return;
  }
  if (!variable.hasInitializer() || !(object.constant || hidden)) {
    object.source = world_.contentsOf(symbol);
    return;
  }
  object.image = symbols_.imageOf(*definition);
  if (object.image == nullptr)
    throw Stop{Ending::Unsupported, "a constant that is not modelled"};
}

Object* Memory::meet(std::uint32_t provenance) {
  Object& object = newObject();
  object.provenance = provenance;
  if (const Symbol* symbol = symbols_.withProvenance(provenance)) {
    describeGlobal(object, *symbol);
  } else {
    const Buffer& buffer = world_.buffer(provenance);
    object.kind = Object::Kind::Buffer;
    object.address = buffer.address;
    object.begin = buffer.begin;
    object.end = buffer.end;
    object.origin = Buffer::lowest;
    object.source = provenance;
  }
  shared_.push_back(&object);
  return table_[provenance] = &object;
}

Object* Memory::objectOf(const Lane& pointer) {
  if (pointer.provenance != 0)
    return objectOf(pointer.provenance);
  if (pointer.bits.getActiveBits() > 32 || pointer.bits.ult(1 << 24))
    return nullptr;
  const std::uint64_t address = pointer.bits.getZExtValue();
  if (const std::uint32_t buffer = world_.bufferNear(address))
    return objectOf(buffer);
  if (const Symbol* symbol = symbols_.near(address)) {
    const Definition* definition = symbol->on(setup_.side);
    if (definition != nullptr && address - symbol->address <= definition->size)
      return objectOf(symbol->provenance);
  }
  for (std::size_t i = table_.size() - 1; i > firstLocal_; --i)
    if (table_[i]->isLocal() && table_[i]->holds(table_[i]->offsetOf(pointer), 0))
      return table_[i];
  return nullptr;
}

bool Memory::isInSegment(const Object& object) const {
  if (object.kind == Object::Kind::Buffer)
    return space::isSegment(world_.buffer(object.source).addressSpace);
  return object.kind == Object::Kind::Stack ||
         (object.kind == Object::Kind::Global &&
          space::isSegment(object.symbol->on(setup_.side)->addressSpace));
}

bool Memory::isPlacedByMachine(std::uint32_t provenance, unsigned width) {
  const Object* object = setup_.lowered ? objectOf(provenance) : nullptr;
  if (object == nullptr)
    return false;
  // A buffer stays where it is, but its flat address is in an aperture.
  return object->kind == Object::Kind::Nowhere ||
         (isInSegment(*object) && (object->kind != Object::Kind::Buffer || width > 32));
}

std::uint64_t Memory::placeLocal(std::uint64_t size, std::uint64_t align) {
  // Variant 0 is aligned no better than was asked, and 1 far better. The even ones after them grow
  // down from below the globals. No address is used twice, and all fit in 32 bits.
  const unsigned variant = setup_.variant;
  const bool down = variant != 0 && variant % 2 == 0;
  const std::uint64_t grain = std::max<std::uint64_t>(align * 2, variant == 0 ? 16 : 256);
  std::uint64_t skew = variant == 0 ? align : 0;
  if (variant > 1)
    skew = mix(variant, table_.size()) % grain / align * align;
  const std::uint64_t start = llvm::alignTo(used_, grain);
  if (size > 1 << 27 || start + size + 2 * grain > (down ? 0x0e00'0000 : 0x6000'0000))
    throw Stop{Ending::Unsupported, "too much memory"};
  used_ = llvm::alignTo(start + skew + size + 32, grain);
  return (down ? 0x1000'0000 - used_ : 0x9000'0000 + start) + skew;
}

Object& Memory::allocate(Object::Kind kind, std::uint64_t size, std::uint64_t align,
                         const llvm::Value* creator) {
  const std::uint64_t address = placeLocal(size, align);
  Object& object = newObject();
  object.kind = kind;
  object.address = address;
  object.end = size;
  object.renamable = true;
  object.creator = creator;
  object.provenance = derive(object);
  return object;
}

void Memory::release(Object& object) {
  object.alive = false;
  object.freedIn = epoch_;
  for (Page*& page : object.pages) {
    if (page != nullptr && page->epoch == epoch_) {
      sparePages_.push_back(page);
      page = page->older;
    }
  }
}

void Memory::wipe(Object& object) {
  for (std::size_t i = 0; i < object.pages.size(); ++i)
    if (object.pages[i] != nullptr)
      writable(object, object.origin + i * Page::size).fill(Byte::undef());
}

void Memory::stretch(Object& object, std::int64_t offset, std::uint64_t size) {
  if (object.kind != Object::Kind::Buffer || offset < Buffer::lowest || offset > Buffer::highest ||
      size > static_cast<std::uint64_t>(Buffer::highest - offset))
    return;
  Buffer& buffer = world_.buffer(object.source);
  object.begin = buffer.begin = std::min(buffer.begin, offset);
  object.end = buffer.end = std::max<std::int64_t>(buffer.end, offset + size);
}

Byte Memory::initialByte(const Object& object, std::int64_t offset) {
  if (object.source != 0)
    return offset < Buffer::highest ? World::lazyByte(object.source, offset) : Byte{};
  if (object.image == nullptr)
    return object.zeroed ? Byte{} : Byte::undef();
  const auto page = object.image->find(offset / Page::size);
  return page == object.image->end() ? Byte{} : page->second.get(within(offset));
}

Page*& Memory::slot(Object& object, std::int64_t offset) {
  if (offset > static_cast<std::int64_t>(largestOffset))
    throw Stop{Ending::Unsupported, "too much memory"};
  const std::size_t index = (offset - object.origin) / Page::size;
  if (index >= object.pages.size())
    object.pages.resize(index + 1);
  return object.pages[index];
}

Page& Memory::readable(Object& object, std::int64_t offset) {
  Page*& known = slot(object, offset);
  if (known != nullptr)
    return *known;
  Page& page = newPage();
  const std::int64_t start = offset - within(offset);
  if (object.image != nullptr && object.image->contains(start / Page::size)) {
    page = object.image->at(start / Page::size);
  } else {
    const Byte first = initialByte(object, start);
    page.fill(first);
    if (first.has(Byte::Lazy))
      std::iota(page.tags.begin(), page.tags.end(), first.tag);
  }
  page.epoch = 0;
  page.older = nullptr;
  return *(known = &page);
}

Page& Memory::writable(Object& object, std::int64_t offset) {
  Page* page = &readable(object, offset);
  if (page->epoch == epoch_)
    return *page;
  if (page->epoch != 0) {
    Page& newer = newPage();
    newer = *page;
    newer.older = page;
    page = slot(object, offset) = &newer;
  }
  page->epoch = epoch_;
  if (!std::exchange(object.written, true) && !object.isLocal())
    written_.push_back(&object);
  return *page;
}

const Page* Memory::writtenBy(const Object& object, std::int64_t offset, std::uint32_t epoch) {
  const Page* page = object.pageAt(offset);
  while (page != nullptr && page->epoch > epoch)
    page = page->older;
  return page != nullptr && page->epoch != 0 ? page : nullptr;
}

Byte Memory::byteAt(Object& object, std::int64_t offset, std::uint32_t epoch) {
  return byteIn(writtenBy(object, offset, epoch), object, offset);
}

void Memory::read(Object& object, std::int64_t offset, llvm::MutableArrayRef<Byte> bytes) {
  const Page* page = nullptr;
  for (Byte& byte : bytes) {
    if (page == nullptr || within(offset) == 0)
      page = &readable(object, offset);
    byte = page->get(within(offset++));
  }
}

void Memory::put(Object& object, std::int64_t offset, llvm::ArrayRef<Byte> bytes, bool isWrite) {
  Page* page = nullptr;
  for (const Byte& byte : bytes) {
    if (page == nullptr || within(offset) == 0)
      page = isWrite ? &writable(object, offset) : &readable(object, offset);
    page->set(within(offset++), byte);
  }
}

void Memory::overwrite(Object& object, std::int64_t offset, std::uint64_t size, std::uint64_t key) {
  const std::uint32_t source = world_.scratch(key);
  for (std::uint64_t done = 0; done < size;) {
    Page& page = writable(object, offset + done);
    const unsigned start = within(offset + done);
    const unsigned count = std::min<std::uint64_t>(Page::size - start, size - done);
    const Byte first = World::lazyByte(source, done);
    page.fill(start, count, first);
    std::iota(page.tags.begin() + start, page.tags.begin() + start + count, first.tag);
    done += count;
  }
}

std::string Memory::nameOfBuffer(std::uint32_t number, const llvm::Function& entry) const {
  const Buffer& buffer = world_.buffer(number);
  if (buffer.global != nullptr)
    return "@" + buffer.global->name;
  if (buffer.owner == Buffer::nullOwner)
    return "null";
  if (buffer.parent != 0)
    return fmt::format("*({}{:+})", nameOfBuffer(buffer.parent, entry), buffer.place.offset);
  if (buffer.place.owner != Place::arguments)
    return fmt::format("buffer{}", number);
  if (entry.getArg(buffer.place.argument())->getType()->isPointerTy())
    return nameOfArgument(entry, buffer.place);
  return fmt::format("{}.{}", nameOfArgument(entry, buffer.place),
                     buffer.place.offset % Place::lanesPerArgument);
}

std::string Memory::nameOf(const Object& object, const llvm::Function& entry) const {
  if (object.symbol != nullptr)
    return "@" + object.symbol->name;
  if (object.kind == Object::Kind::Buffer)
    return nameOfBuffer(object.source, entry);
  return object.creator != nullptr ? check::nameOf(*object.creator) : "null";
}

std::string Memory::describe(const Lane& pointer, const llvm::Function& entry) {
  const Symbol* symbol = symbols_.withProvenance(pointer.provenance);
  if (symbol != nullptr && pointer.bits == symbol->address)
    return "@" + symbol->name;
  const Object* object = nullptr;
  try {
    object = objectOf(pointer);
  } catch (const Stop&) {
    return "an address that is not modelled";
  }
  if (object == nullptr)
    return pointer.bits.isZero() ? "null" : fmt::format("{:#x}", pointer.bits.getRawData()[0]);
  const std::int64_t offset = object->offsetOf(pointer);
  return nameOf(*object, entry) + (offset == 0 ? "" : fmt::format("{:+}", offset));
}

std::string Memory::print(const Value& value, llvm::Type& type, const llvm::Function& entry) {
  return printValue(value, type, [&](const Lane& pointer) { return describe(pointer, entry); });
}

} // namespace irstep::check
