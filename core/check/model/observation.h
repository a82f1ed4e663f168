#pragma once

#include "core/check/model/bus.h"
#include "core/check/model/deed.h"
#include "core/check/model/races.h"

#include <llvm/ADT/DenseSet.h>

namespace irstep::check {

/// Something that the outside sees happen: a call of an unknown function, or a volatile access.
struct Event {
  enum class Kind : std::uint8_t { Call, Load, Store };
  struct Argument {
    Value value;
    llvm::Type* type = nullptr;
    /// For a pointer, what the callee may do with it.
    bool reads = false;
    bool writes = false;
    bool captures = false;
    /// The callee cannot tell it from another pointer to the same contents.
    bool byContents = false;
    /// How much the callee gets a copy of, for byval.
    std::uint64_t copied = 0;
    /// A bit for each attribute that says where it is passed, or with which upper bits.
    unsigned passing = 0;
  };

  Kind kind = Kind::Call;
  /// Equal for calls of the same function, and for volatile accesses of the same kind.
  std::uint64_t key = 0;
  const Symbol* callee = nullptr;
  /// LLVM may know what it does, and so replace it by something else.
  bool understood = false;
  /// Whatever LLVM knows of it, it has nothing to put in its place.
  bool stays = false;
  /// Some other reason why a pass may replace it.
  Doubt doubt = Doubt::None;
  bool noReturn = false;
  /// Nothing promises that it comes back.
  bool mayHalt = false;
  /// It is a tail call, and yet may touch the stack of its caller.
  bool misusesTail = false;
  /// The calling convention, or a hash of the constraints of inline assembly.
  std::uint64_t convention = 0;
  bool readsAnything = false;
  /// It may call into the module, and so reach internal globals.
  bool callsBack = false;
  Path path;
  std::uint32_t epoch = 0;
  /// How much the run had printed by then.
  std::size_t printed = 0;
  llvm::SmallVector<Argument, 2> arguments;
};

/// A character that a run wrote to a stream of the C library, by whichever function.
struct Printed {
  /// The address of its `FILE`, or 0 for the standard output.
  std::uint64_t stream = 0;
  /// Never lazy.
  Byte byte;
};

/// What unknown functions did in a run of the original. They do the same in a run of the result.
struct Script {
  /// What the callee wrote: at an argument of this event or an earlier one, or else in an object
  /// that both runs have.
  struct Write {
    std::uint32_t event = 0;
    std::uint32_t argument = 0;
    std::uint32_t object = 0;
    std::int64_t offset = 0;
    std::uint64_t size = 0;
  };
  struct Reply {
    /// As in `Event`.
    std::uint64_t key = 0;
    /// Where a volatile access went.
    std::uint64_t place = 0;
    bool halts = false;
    bool throws = false;
    /// How often the same call came again at once, to no further effect.
    std::uint32_t repeats = 0;
    std::vector<Write> writes;
  };

  /// Where calls are deeds: the `count`th call of `callee` threw the exception at `address`.
  struct Throw {
    const Symbol* callee = nullptr;
    std::uint64_t count = 0;
    std::uint64_t address = 0;
  };

  static constexpr std::uint64_t mixedManners = 3;

  void clear() {
    replies.clear();
    throws.clear();
    shownBytes.clear();
    manners.clear();
    volatileCopies.clear();
    reached.clear();
    atomicWords.clear();
    usedAtomics = false;
  }

  /// One for each event.
  std::vector<Reply> replies;
  std::vector<Throw> throws;
  /// The size of each `Deed::Kind::Pointee`, by half its key and the count of the call.
  llvm::DenseMap<std::pair<std::uint64_t, std::uint64_t>, unsigned> shownBytes;
  /// For each unknown function, a hash of what its calls were allowed to do, or `mixedManners`.
  /// A run of the result notes only the second.
  llvm::DenseMap<std::uint64_t, std::uint64_t> manners;
  /// The objects that volatile copies and volatile atomics touched, which may become any accesses.
  llvm::DenseSet<std::uint32_t> volatileCopies;
  /// In a run of the result, the objects of all accesses that could stand for those.
  llvm::DenseSet<std::uint32_t> reached;
  /// The addresses of the aligned words of which it accessed a part atomically.
  llvm::DenseSet<std::uint64_t> atomicWords;
  bool usedAtomics = false;
};

/// What each instruction of one function gave, in the order in which they ran.
struct History {
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  /// An instruction or an argument.
  struct Line {
    enum class Kind : std::uint8_t { Plain, Store, Return };
    Kind kind = Kind::Plain;
    /// As in `LineValue`.
    std::string name;
    /// The name is more than a number, so it means the same on the other side of the step.
    bool named = false;
    /// Of the value and the target of its entries.
    llvm::Type* type = nullptr;
    llvm::Type* targetType = nullptr;
    std::uint64_t count = 0;
    /// Its entries. In a very long run the last one stands for all later rounds.
    std::vector<std::uint32_t> rounds;
  };
  struct Entry {
    std::uint32_t line = 0;
    /// How often the line had run before.
    std::uint64_t round = 0;
    /// Its result, or what it stored or returned.
    Value value;
    /// The pointer that it stored through.
    Value target;
    /// Among `labels`.
    std::uint32_t wentTo = none;
    /// The entries that gave its operands.
    llvm::SmallVector<std::uint32_t, 2> sources;
    /// The run ended in it, so it has no value.
    bool unfinished = false;
    /// Nor has it if it threw.
    bool throws = false;
  };
  struct Write {
    std::uint64_t address;
    std::uint64_t size;
    std::uint32_t entry;
  };

  std::vector<Line> parameters;
  /// Empty if the function was not called.
  std::vector<Value> arguments;
  std::vector<Line> lines;
  std::vector<std::string> labels;
  std::vector<Entry> entries;
  std::vector<Write> writes;
  /// For each event, the entry during which it happened.
  std::vector<std::uint32_t> events;
};

/// All that is known of one run. It refers to the symbols and the input, and to no executor.
struct Observation {
  Observation(Symbols& symbols, World& world) : memory(symbols, world), bus(memory, world) {}

  /// Makes it that of a run that has yet to start, and keeps what it has allocated.
  void reset(const Setup& setup, const Chooser& fresh) {
    memory.reset(setup);
    bus.reset();
    deeds.clear();
    races.reset();
    lastItem.reset();
    approximated = false;
    chooser = fresh;
    chooser.lowered = setup.lowered;
    chooser.fuses = setup.fuses;
    stop = {};
    strayed = {};
    misaligned = false;
    path = {};
    lastPointers.clear();
    history.reset();
    value.clear();
    events.clear();
    output.clear();
    forks.clear();
    script.clear();
    changedRun.clear();
  }
  bool cameBack() const {
    return stop.ending == Ending::Returned || stop.ending == Ending::Unwound;
  }
  bool finished() const { return cameBack() || stop.ending == Ending::Halted; }
  bool ran(const Symbol& function) const { return llvm::is_contained(changedRun, &function); }

  Stop stop;
  /// What it returned or threw.
  Value value;
  Memory memory;
  Bus bus;
  std::vector<Event> events;
  /// In place of events, where several work-items run or the result is machine code.
  std::vector<Deed> deeds;
  /// Only a run of the original need keep this.
  Races races;
  /// The work-item in which it came to a stop.
  std::optional<unsigned> lastItem;
  /// It ran an instruction that has more than one right result. `Setup::variant` picks among them.
  bool approximated = false;
  std::vector<Printed> output;
  /// For each branch on a free choice, how many ways it has.
  llvm::SmallVector<unsigned, 4> forks;
  /// A run of the result follows that of the original.
  Script script;
  std::optional<History> history;
  /// Makes the run's choices, and counts them.
  Chooser chooser;
  std::uint64_t fuelUsed = 0;
  Path path;
  /// Has an object if its undefined behaviour was an access outside that.
  Location strayed;
  bool misaligned = false;
  /// The provenances of the pointers that the instruction took in which it ended.
  llvm::SmallVector<std::uint32_t, 2> lastPointers;
  /// The functions that the step changed, and whose bodies it ran. For a CPU, all count as changed.
  llvm::SmallVector<const Symbol*> changedRun;
};

} // namespace irstep::check
