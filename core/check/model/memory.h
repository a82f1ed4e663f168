#pragma once

#include "core/check/model/world.h"

namespace irstep::check {

/// An allocated object in one run.
struct Object {
  enum class Kind : std::uint8_t { Buffer, Global, Function, Stack, Heap, Nowhere };

  bool holds(std::int64_t offset, std::uint64_t size) const {
    return offset >= begin && offset <= end && size <= static_cast<std::uint64_t>(end - offset);
  }
  bool isLocal() const { return kind == Kind::Stack || kind == Kind::Heap; }
  std::int64_t offsetOf(const Lane& pointer) const {
    return static_cast<std::int64_t>(pointer.bits.getRawData()[0] - address);
  }
  /// The page of an offset that the object holds, if it was made already.
  Page* pageAt(std::int64_t offset) const {
    const std::uint64_t index = static_cast<std::uint64_t>(offset - origin) / Page::size;
    return index < pages.size() ? pages[index] : nullptr;
  }

  std::uint64_t address = 0;
  std::int64_t begin = 0;
  std::int64_t end = 0;
  /// The offset of the first page, a multiple of the page size.
  std::int64_t origin = 0;
  std::vector<Page*> pages;
  /// The most that an access may assume, where the address itself is better aligned.
  std::uint64_t align = ~std::uint64_t{0};
  Kind kind = Kind::Nowhere;
  bool alive = true;
  bool constant = false;
  bool written = false;
  bool zeroed = false;
  /// The other run may have another object in its place.
  bool renamable = false;
  /// It was promised to be dereferenceable.
  bool pinned = false;
  /// Of all that it holds, as when a stand-in may have written anywhere in it.
  Doubt doubt = Doubt::None;
  std::uint32_t provenance = 0;
  /// The epoch in which it was freed for good, or 0.
  std::uint32_t freedIn = 0;
  /// The buffer that its contents come from, or 0.
  std::uint32_t source = 0;
  const Image* image = nullptr;
  const Symbol* symbol = nullptr;
  /// The instruction or argument that allocated it.
  const llvm::Value* creator = nullptr;
};

struct Location {
  Object* object = nullptr;
  std::int64_t offset = 0;
};

/// What a run may take for granted, and which of the things that LangRef leaves open it tries.
struct Setup {
  Side side = Side::Before;
  /// The step may rely on all that the module does with its internal globals, so those are not
  /// inputs, and are not seen from outside.
  bool wholeModule = false;
  /// The step ran constructors, so the globals that it changed start from a later state.
  bool ranConstructors = false;
  /// The result is machine code, which lays out its own stack and local memory, and has deeds in
  /// place of events.
  bool lowered = false;
  /// The back end may contract any product with a sum, as if both had the flag for it.
  bool fuses = false;
  /// The run is all of a work-group's life, and so of that of its local memory.
  bool kernel = false;
  /// Picks where allocations lie, and the size of what `memcmp` returns.
  unsigned variant = 0;
};

/// The memory of one run. Time is counted in epochs, which unknown calls part, and what each epoch
/// left behind can still be read afterwards.
class Memory {
public:
  Memory(Symbols& symbols, World& world) : symbols_(symbols), world_(world) {}

  void reset(const Setup& setup);
  const Setup& setup() const { return setup_; }
  std::uint32_t epoch() const { return epoch_; }
  void nextEpoch() { ++epoch_; }

  /// The object of a provenance, if the run has met it.
  Object* known(std::uint32_t provenance) const {
    return provenance < table_.size() ? table_[provenance] : nullptr;
  }
  /// The object of a provenance. Null for none, and for one that depends on a choice.
  Object* objectOf(std::uint32_t provenance) {
    if (provenance == 0 || provenance >= table_.size())
      return nullptr;
    return table_[provenance] != nullptr ? table_[provenance] : meet(provenance);
  }
  /// As that, but a pointer with no provenance gets the object that it points into.
  Object* objectOf(const Lane& pointer);
  /// Whether it is in the memory of a work-group or of a work-item.
  bool isInSegment(const Object& object) const;
  /// Whether the result is machine code, and has other bits for a pointer of this provenance and
  /// width.
  bool isPlacedByMachine(std::uint32_t provenance, unsigned width);
  Object& allocate(Object::Kind kind, std::uint64_t size, std::uint64_t align,
                   const llvm::Value* creator);
  /// A new provenance for the same object.
  std::uint32_t derive(Object& object);
  /// The provenance of pointers that may reach nothing.
  std::uint32_t nowhere() const { return firstLocal_; }
  /// Provenances from this on have yet to be made.
  std::uint32_t nextProvenance() const { return table_.size(); }
  void release(Object& object);
  /// Makes all its bytes undef.
  void wipe(Object& object);
  /// Widens a buffer to hold a range, if it can.
  void stretch(Object& object, std::int64_t offset, std::uint64_t size);

  Page& readable(Object& object, std::int64_t offset);
  Page& writable(Object& object, std::int64_t offset);
  /// The page as it was at the end of `epoch`, or null if it had not been written by then.
  static const Page* writtenBy(const Object& object, std::int64_t offset, std::uint32_t epoch);
  Byte byteAt(Object& object, std::int64_t offset, std::uint32_t epoch);
  /// `page` is what `writtenBy` gives.
  static Byte byteIn(const Page* page, const Object& object, std::int64_t offset) {
    return page != nullptr ? page->get(within(offset)) : initialByte(object, offset);
  }
  void read(Object& object, std::int64_t offset, llvm::MutableArrayRef<Byte> bytes);
  void write(Object& object, std::int64_t offset, llvm::ArrayRef<Byte> bytes) {
    put(object, offset, bytes, true);
  }
  /// Puts settled bytes in place of the lazy ones that stood for them, which is no write.
  void refresh(Object& object, std::int64_t offset, llvm::ArrayRef<Byte> bytes) {
    put(object, offset, bytes, false);
  }
  /// Fills a range with the bytes of the input that follow from `key`, as an unknown function does.
  void overwrite(Object& object, std::int64_t offset, std::uint64_t size, std::uint64_t key);

  /// The buffers and globals that were written.
  llvm::ArrayRef<Object*> written() const { return written_; }
  /// All objects that the run has met and did not allocate.
  llvm::ArrayRef<Object*> shared() const { return shared_; }
  /// As `printValue`, with pointers such as `%buffer+4` or `null`.
  std::string print(const Value& value, llvm::Type& type, const llvm::Function& entry);
  std::string nameOf(const Object& object, const llvm::Function& entry) const;

  static unsigned within(std::int64_t offset) { return offset & (Page::size - 1); }

private:
  Object& newObject();
  Page& newPage();
  Page*& slot(Object& object, std::int64_t offset);
  void put(Object& object, std::int64_t offset, llvm::ArrayRef<Byte> bytes, bool isWrite);
  Object* meet(std::uint32_t provenance);
  void describeGlobal(Object& object, const Symbol& symbol);
  std::uint64_t placeLocal(std::uint64_t size, std::uint64_t align);
  static Byte initialByte(const Object& object, std::int64_t offset);
  std::string describe(const Lane& pointer, const llvm::Function& entry);
  std::string nameOfBuffer(std::uint32_t number, const llvm::Function& entry) const;

  Symbols& symbols_;
  World& world_;
  Setup setup_;
  std::uint32_t epoch_ = 1;
  std::uint32_t firstLocal_ = 0;
  std::uint64_t used_ = 0;
  std::vector<Object*> table_;
  std::vector<Object*> shared_;
  std::vector<Object*> written_;
  // Objects and pages are reused from run to run.
  std::deque<Object> objects_;
  std::size_t objectCount_ = 0;
  std::deque<Page> pages_;
  std::size_t pageCount_ = 0;
  std::vector<Page*> sparePages_;
};

/// Such as `%sum` or `%3`.
std::string nameOf(const llvm::Value& value);
/// Such as `%x`, or `%x@3` for that of one work-item.
std::string nameOfArgument(const llvm::Function& entry, Place place);

} // namespace irstep::check
