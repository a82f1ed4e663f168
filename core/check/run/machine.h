#pragma once

#include "core/check/program/code.h"
#include "core/check/run/audit.h"
#include "core/check/run/history.h"
#include "core/check/run/stop.h"

namespace irstep::check {

/// Something that the outside sees happen: a call of an unknown function, or a volatile access.
struct Event {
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
  };
  /// What the callee wrote: at an argument of this event or an earlier one, or else in an object
  /// that both runs have.
  struct Write {
    std::uint32_t event = 0;
    std::uint32_t argument = 0;
    std::uint32_t object = 0;
    std::int64_t offset = 0;
    std::uint64_t size = 0;
  };

  const Step* step = nullptr;
  /// Equal for calls of the same function, and for volatile accesses of the same kind.
  std::uint64_t key = 0;
  const Symbol* callee = nullptr;
  /// LLVM may know what it does, and so replace it by something else.
  bool understood = false;
  bool readsAnything = false;
  bool halts = false;
  std::uint32_t epoch = 0;
  llvm::SmallVector<Argument, 2> arguments;
  std::vector<Write> writes;
};

/// What a run tells the search.
struct Coverage {
  struct Compared {
    std::uint64_t left;
    std::uint64_t right;
    unsigned width;
  };

  void startRun() {
    ++run;
    touched.clear();
    compared.clear();
  }
  void hit(Probe& probe) {
    if (probe.run != run) {
      probe.run = run;
      probe.hits = 0;
      touched.push_back(&probe);
    }
    ++probe.hits;
  }

  std::uint64_t run = 0;
  std::vector<Probe*> touched;
  std::vector<Compared> compared;
};

struct Location {
  Object* object = nullptr;
  std::int64_t offset = 0;
};

class Machine;

struct RunOptions {
  Setup setup;
  Chooser chooser = Chooser();
  std::uint64_t fuel = 0;
  /// For a run of the result: that of the original, whose unknown calls it must repeat.
  const Machine* original = nullptr;
  /// Called with each of its events. Throws if that is not the original's next.
  std::function<void(const Event&)> match;
  bool audited = false;
  /// For an audit: at this event, the callee looks at this address.
  std::optional<std::pair<std::size_t, std::uint64_t>> look;
  History* history = nullptr;
};

/// Runs one function on the world's input. The original is run so as to cover every choice that it
/// has, and it grows the input's buffers to fit. The result is run with one choice of each.
class Machine {
public:
  Machine(Program& program, World& world, Coverage& coverage);

  void run(const Symbol& entry, RunOptions options);

  Memory& memory() { return memory_; }
  const Stop& stop() const { return stop_; }
  bool finished() const {
    return stop_.ending == Ending::Returned || stop_.ending == Ending::Halted;
  }
  const Value& result() const { return result_; }
  const std::vector<Event>& events() const { return events_; }
  /// The step that ran last.
  const Step* current() const { return current_; }
  std::uint64_t fuelUsed() const { return options_.fuel - std::max<std::int64_t>(fuel_, 0); }
  const Chooser& chooser() const { return options_.chooser; }
  bool madeChoices() const { return options_.chooser.picks() != 0; }
  /// If set, the run leaned on a stand-in for something, so a difference proves nothing.
  const char* doubt() const { return doubt_; }
  /// Has an object if its undefined behaviour was an access outside that.
  Location strayed() const { return strayed_; }
  bool misaligned() const { return misaligned_; }
  /// Whether it ran the body of a function that the step changed.
  bool ran(const Symbol& function) const { return llvm::is_contained(changedRun_, &function); }

private:
  using Arguments = llvm::MutableArrayRef<Value>;
  using Operands = llvm::ArrayRef<const Value*>;

  bool covers() const { return options_.original == nullptr; }
  void spend(std::uint64_t fuel);
  static void undefinedIf(Certainty certainty, const char* reason);
  /// The one value that `lane` has here. Poison is undefined behaviour.
  Lane settle(const Lane& lane, const char* reason);
  std::uint64_t number(const Value& value);

  // machine.cpp
  void execute(Code& code, Value& result);
  bool shortcut(Step& step);
  bool compare(Step& step, std::uint64_t left, std::uint64_t right);
  void compute(Step& step);
  Edge& chooseEdge(Step& step);
  Step* take(Code& code, Step& step, Edge& edge);

  // accesses.cpp
  Location locate(const Lane& pointer, std::uint64_t size, std::uint64_t align, bool write);
  bool quickLoad(Step& step);
  bool quickStore(const Step& step);
  void load(Step& step);
  void store(const Step& step);
  void read(Location location, llvm::ArrayRef<Field> fields, const Promises* promises,
            Value& value);
  void write(Location location, llvm::ArrayRef<Field> fields, const Value& value);
  void copy(Location to, Location from, std::uint64_t size);
  void fill(Location to, Byte byte, std::uint64_t size);
  void atomic(Step& step);
  void maskedAccess(Step& step, llvm::Intrinsic::ID id);

  // pointers.cpp
  void offset(Step& step);
  void offsetLane(const Step& step, unsigned lane, Lane& result);
  bool staysInBounds(Object* object, std::uint64_t address);
  void allocate(Step& step);
  void castSpace(Step& step);
  bool mayCoincide(const Lane& left, const Lane& right);
  void keep(Value& value, const Promises& promises);
  void keepPointer(Lane& pointer, const Promises& promises);

  // calls.cpp
  void start(const Symbol& entry);
  void call(Step& step);
  void callBody(const Symbol& symbol, const llvm::CallBase* site, Arguments arguments,
                Value& result);
  void copyByValue(const llvm::Argument& parameter, Lane& pointer);
  void finishCall(const llvm::Function& function, llvm::ArrayRef<Value> arguments,
                  const Value& result);
  void popStack(std::size_t height);

  // builtins.cpp
  bool intrinsic(Step& step, llvm::Intrinsic::ID id, Arguments arguments);
  void transfer(const Step& step, Arguments arguments, bool mayOverlap);
  void set(const Step& step, Arguments arguments);
  void lifetime(const Lane& pointer, bool starts);
  void assume(const Step& step);
  bool allocation(Step& step, const Symbol& callee, Arguments arguments);
  void free(const Lane& pointer);
  bool stringFunction(Step& step, llvm::StringRef name, Arguments arguments);
  std::uint8_t character(const Lane& pointer, std::uint64_t index);

  // unknown_calls.cpp
  void callUnknown(Step& step, const Symbol* callee, std::uint64_t key, Arguments arguments);
  Event describeCall(const Step& step, const Symbol* callee, Arguments arguments,
                     llvm::MemoryEffects effects);
  void callQuietly(Step& step, const Event& event);
  void drawResult(Step& step, const Event& event, std::uint64_t owner, std::uint64_t first,
                  bool nameable);
  void record(Event event);
  void planWrites(Event& event, llvm::MemoryEffects effects);
  void applyWrite(const Lane& pointer, std::int64_t offset, std::uint64_t size, std::uint64_t key);
  void noteVolatile(const Step& step, const Lane& pointer, const Value* stored);

  Program& program_;
  World& world_;
  Coverage& coverage_;
  Memory memory_;
  RunOptions options_;
  Codec codec_;
  std::optional<Audit> audit_;
  std::int64_t fuel_ = 0;
  unsigned depth_ = 0;
  const Step* current_ = nullptr;
  std::vector<Object*> stack_;
  std::vector<Value> spare_;
  std::vector<Byte> bytes_;

  Stop stop_;
  Value result_;
  std::vector<Event> events_;
  /// For each unknown function, how often it was called, and what its calls were allowed to do.
  struct Calls {
    std::uint64_t count = 0;
    std::uint64_t manner = 0;
  };
  llvm::DenseMap<std::uint64_t, Calls> calls_;
  llvm::SmallVector<const Symbol*> changedRun_;
  const char* doubt_ = nullptr;
  Location strayed_;
  bool misaligned_ = false;
};

/// For a lane of at most 64 bits.
inline std::uint64_t wordOf(const Lane& lane) {
  return lane.bits.getRawData()[0];
}

inline bool isExactWord(const Lane& lane) {
  return lane.poison == Certainty::No && lane.free.getRawData()[0] == 0;
}

inline void setWord(Lane& lane, std::uint64_t word, std::uint32_t provenance = 0) {
  lane.bits = word;
  lane.free = 0;
  lane.provenance = provenance;
  lane.poison = Certainty::No;
  lane.undef = lane.nan = false;
}

} // namespace irstep::check
