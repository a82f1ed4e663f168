#pragma once

#include "core/check/model/input.h"
#include "core/check/model/launch.h"

#include <llvm/ADT/StringSet.h>

namespace irstep::check {

enum class Ending : std::uint8_t {
  Returned,
  /// It called a function that does not return.
  Halted,
  /// An exception left it.
  Unwound,
  Undefined,
  /// What happens next depends on a free choice.
  Undecided,
  Unsupported,
  OutOfFuel,
  /// It made a call that the original did not.
  Diverged,
};

/// Thrown to end a run, from however deep in it.
struct Stop {
  Ending ending = Ending::Returned;
  const char* reason = "";
  /// For undefined behaviour, what it rests on.
  Doubt doubt = Doubt::None;
};

/// Memory that comes from outside: what a pointer of the input points to, what a global holds, or
/// what an unknown function writes.
struct Buffer {
  /// A buffer may grow to these offsets.
  static constexpr std::int64_t lowest = -4096;
  static constexpr std::int64_t highest = (1 << 19) - 8192;

  /// Of what lies at null, for a function in which null is valid.
  static constexpr std::uint64_t nullOwner = 4;

  std::uint64_t owner = 0;
  std::uint64_t address = 0;
  /// The original's run widens these to fit what it does.
  std::int64_t begin = 0;
  std::int64_t end = 0;
  /// Where the pointer to it is, for a buffer that is no global.
  Place place;
  /// The buffer that holds that pointer, or 0.
  std::uint32_t parent = 0;
  unsigned depth = 0;
  /// Of that pointer.
  unsigned addressSpace = 0;
  /// An input can spell out its contents.
  bool nameable = false;
  /// Only pointers based on the one to it may reach it.
  bool exclusive = false;
  /// Nobody is bound to look at it when the function returns.
  bool disposable = false;
  /// Or when an exception leaves it.
  bool deadOnUnwind = false;
  /// It may be written even where the original does not.
  bool writable = false;
  const Symbol* global = nullptr;
  const Image* initializer = nullptr;
  /// The type that the run first used it as.
  llvm::Type* element = nullptr;
  std::optional<std::int64_t> lastPointer;
};

/// A scalar that a run took from its input.
struct Draw {
  Given given;
  /// The buffer that it is in, or 0.
  std::uint32_t buffer = 0;
  /// The function whose result it is.
  const Symbol* callee = nullptr;
  /// The register that it is a word of.
  llvm::StringRef name;
};

/// An input as all runs on it see it. Each part is settled when it is first read, as the type that
/// it is read as, and is the same from then on.
class World {
public:
  explicit World(Symbols& symbols);

  /// `input` must outlive the runs.
  void reset(const Input& input);
  const Input& input() const { return *input_; }
  const Symbols& symbols() const { return symbols_; }

  /// An argument, or the result of a call. If `promises` is set, what we choose keeps them.
  Lane draw(Place place, llvm::Type& scalar, const Promises* promises, bool nameable,
            const Symbol* callee = nullptr);

  /// For the function that the runs start with.
  const Launch& launch(const llvm::Function& entry);
  /// What a work-item gets for an argument of that function. Its type must be modelled. Unless it
  /// has a value of its own, by the input or by a seed other than 0, it gets that of the first.
  Value argument(const Symbol& entry, unsigned index, unsigned item);
  /// A word of a register that machine code with no IR reads before it writes it, such as `$vgpr0`.
  /// A scalar register is that of item 0, as is what the input leaves to a seed of 0.
  std::uint32_t registerWord(llvm::StringRef name, unsigned item);
  /// What the `count`th deed of an item with that key gets back: a scalar of a call's result, a
  /// word of an output of inline assembly, or a byte that is loaded through `poison`.
  Lane reply(std::uint64_t key, unsigned item, std::uint64_t count, llvm::Type& scalar);

  /// Buffers are numbered from 1. The number is the provenance of pointers to it.
  Buffer& buffer(std::uint32_t number) { return buffers_[number - 1]; }
  const Buffer& buffer(std::uint32_t number) const { return buffers_[number - 1]; }
  std::uint32_t bufferCount() const { return buffers_.size(); }
  /// The buffer whose room includes `address`, or 0.
  std::uint32_t bufferNear(std::uint64_t address) const;
  /// Whether `address` is in the room of a buffer, or of one that a run has yet to meet.
  static bool isForBuffers(std::uint64_t address);
  /// The buffer of an owner, or 0 if no run has met it.
  std::uint32_t bufferOf(std::uint64_t owner) const { return numbers_.lookup(owner >> 1); }
  std::uint32_t contentsOf(const Symbol& global);
  /// Bytes for an unknown function to write. They lie at address 0.
  std::uint32_t scratch(std::uint64_t key);

  static Byte lazyByte(std::uint32_t buffer, std::int64_t offset) {
    return {.marks = Byte::Lazy,
            .tag = static_cast<std::uint32_t>(buffer << offsetBits | (offset - Buffer::lowest))};
  }
  /// Replaces the lazy ones among the bytes of a field.
  void settle(llvm::MutableArrayRef<Byte> bytes, const Field& field, const Promises* promises);
  /// The same in a page, if they are all lazy, in their order, and in one line. Tells whether so.
  bool settle(Page& page, unsigned at, const Field& field, const Promises* promises);
  Byte settled(Byte byte);
  /// What `settled` would give for a byte of a buffer, which this leaves lazy.
  Byte peek(std::uint32_t buffer, std::int64_t offset);

  /// What was read so far that an input can spell out.
  llvm::ArrayRef<Draw> draws() const { return draws_; }
  /// Whether another input could give another run.
  bool wasRead() const { return wasRead_; }
  /// Whether unknown functions write to all that they may, or only to what is uninitialized.
  bool callsClobber() const { return (input_->seed & 32) != 0; }
  /// Whether something holds that does for one in `odds` of the seeds, and not for 0.
  bool happens(std::uint64_t what, unsigned odds) {
    wasRead_ = true;
    return input_->seed != 0 && mix(input_->seed, what) % odds == 0;
  }
  /// Whether a clause that names `type` catches `exception`. Both are addresses.
  bool isOfType(std::uint64_t exception, std::uint64_t type) const {
    return mix(mix(input_->seed, exception), type) % 2 == 0;
  }

private:
  static constexpr unsigned offsetBits = 19;
  static constexpr unsigned lineSize = 16;

  /// Neighbours are kept together, since they are mostly asked for together.
  using Line = std::array<Byte, lineSize>;

  void findLine(std::uint32_t number);
  /// What a lazy byte with that tag stands for, or a lazy one if that is not settled yet. The next
  /// call may move it.
  Byte& slotOf(std::uint32_t tag);
  bool isSettled(std::uint32_t tag);
  std::uint32_t addBuffer(Buffer buffer);
  std::uint32_t pointee(Place place, unsigned addressSpace, std::uint32_t parent, bool nameable);
  Given choose(Place place, llvm::Type& scalar, const Promises* promises, std::uint32_t buffer);
  void choosePointer(Given& given, const Promises* promises, std::uint32_t buffer);
  Lane realize(const Given& given, std::uint32_t buffer, bool nameable);
  void put(const Given& given, std::uint32_t buffer);
  void fill(std::uint32_t tag, llvm::Type& scalar, const Promises* promises);

  Symbols& symbols_;
  Codec codec_;
  const Input* input_ = nullptr;
  std::vector<Buffer> buffers_;
  llvm::DenseMap<std::uint64_t, std::uint32_t> numbers_;
  std::vector<Line> lines_;
  llvm::DenseMap<std::uint32_t, std::uint32_t> lineNumbers_;
  /// The entry of that map which was used last. No tag is in line 0.
  std::pair<std::uint32_t, std::uint32_t> lastLine_;
  std::vector<Draw> draws_;
  std::optional<Launch> launch_;
  /// What work-items were given, so that `draws_` has it once.
  llvm::DenseMap<std::pair<std::uint64_t, std::int64_t>, Lane> handedOut_;
  llvm::StringSet<> registerNames_;
  bool wasRead_ = false;
};

} // namespace irstep::check
