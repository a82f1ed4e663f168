#pragma once

#include "core/check/ir/audit.h"
#include "core/check/ir/historian.h"

namespace irstep::check {

using Arguments = llvm::MutableArrayRef<Value>;

inline void undefinedIf(Certainty certainty, const char* reason) {
  if (certainty != Certainty::No)
    throw Stop{certainty == Certainty::Yes ? Ending::Undefined : Ending::Undecided, reason};
}

inline Doubt doubtOfOperands(const Step& step) {
  Doubt doubt = Doubt::None;
  for (const Value* operand : step.detail->operands)
    doubt |= operand != nullptr ? doubtOf(*operand) : Doubt::None;
  return doubt;
}

/// What all parts of the interpreter share during one run, and the rules for using a value in it.
struct Run {
  Run(Program& program, const Symbol& start, World& world, const Request& request,
      Observation& seen);

  void spend(std::uint64_t amount);
  /// The one value that `lane` has here. Poison is undefined behaviour.
  Lane settle(const Lane& lane, const char* reason);
  /// Whether `settle` would have nothing to do.
  static bool isSettled(const Lane& lane) {
    return lane.isExact() && lane.doubt == Doubt::None && lane.provenance != Lane::mixedProvenance;
  }
  std::uint64_t number(const Value& value);
  /// Makes poison of what breaks a promise, or ends the run if that is undefined behaviour.
  void keep(Value& value, const Promises& promises) {
    if (promises.restricts || (promises.noundef && (value.size() != 1 || !value.front().isExact())))
      enforce(value, promises);
  }
  void enforce(Value& value, const Promises& promises);
  /// A run of the original widens a buffer to hold what it touches.
  void stretch(Object& object, std::int64_t offset, std::uint64_t size) {
    if (covers)
      memory.stretch(object, offset, size);
  }
  /// The object that an access through `address` reaches, or null.
  Object* target(const Lane& address);
  /// A pointer to a buffer of the input that no argument leads to.
  Lane drawObject(std::uint64_t owner, std::int64_t position = 0);
  /// Which way to go at a branch on a free choice.
  unsigned fork(unsigned ways);
  /// How often the running item has asked this of `key` before.
  std::uint64_t countOf(std::uint64_t key) { return counts[{key >> 1, item}]++; }
  void record(Event event, bool halts = false);
  /// What the original's next event was, in a run of the result.
  const Script::Reply* nextReply() const {
    return covers || seen.events.size() >= script().replies.size()
               ? nullptr
               : &script().replies[seen.events.size()];
  }

  /// Doubt starts with one of these three.
  void doubt(Value& value, Doubt reason);
  /// Of all that is in the objects that `pointers` point into.
  void doubtTargets(const Value& pointers, Doubt reason);
  /// `what` is equal in two runs if the same thing stood in for the same.
  void noteStandIn(Doubt reason, std::uint64_t what) { seen.path.standIns.add(reason, what); }
  /// Of all that happens from now on.
  void doubtTheRest(Doubt reason) { seen.path.turns.add(reason, covers); }
  /// What happens next depends on `lane`.
  void turnOn(const Lane& lane) {
    if (lane.doubt != Doubt::None)
      seen.path.turns.add(lane.doubt, hash_value(lane.bits));
  }
  bool isSetAside(std::uint64_t key) const { return llvm::is_contained(request.setAside, key); }
  /// That of the original, as far as it has got.
  const Script& script() const { return covers ? seen.script : *request.script; }

  Program& program;
  World& world;
  const Request& request;
  Observation& seen;
  const Launch& launch;
  bool onAmdgcn = program.isAmdgcn();
  bool lowered = request.setup.lowered && program.isAmdgcn();
  /// It is held against a CPU's object code.
  bool native = request.setup.lowered && !lowered;
  bool several = launch.count() > 1;
  /// In place of events.
  bool hasDeeds = request.setup.lowered || several;
  /// The work-item that is running.
  unsigned item = launch.firstItem();
  llvm::SmallDenseMap<std::pair<std::uint64_t, unsigned>, std::uint64_t> counts;
  /// What a call in code for the whole wave last gave to an item that was not active.
  llvm::DenseMap<std::pair<const llvm::Value*, unsigned>, Value> inactiveResults;
  /// What the runtime hands a kernel, once it was asked for.
  Object* argumentSegment = nullptr;
  Object* dispatchPacket = nullptr;
  /// It is a run of the original.
  bool covers = request.script == nullptr;
  /// Each item of the original may use the fuel that was asked for, up to a limit for all.
  std::int64_t wholeFuel =
      request.fuel *
      (covers ? std::clamp(launch.count() / 8, std::min(launch.count(), 16U), 128U) : 1);
  /// What is left of that for the running item, and beyond it.
  std::int64_t fuel = wholeFuel;
  std::int64_t reserve = 0;
  Side side = request.setup.side;
  Coverage& coverage = *request.coverage;
  Memory& memory = seen.memory;
  Chooser& chooser = seen.chooser;
  const llvm::DataLayout& layout = program.layout();
  Codec codec{.bigEndian = layout.isBigEndian(), .covers = covers};
  /// The function that the run started with, and what it was given. If the step has split its fat
  /// pointers, the launch still goes by the function as it was.
  const llvm::Function* entry = nullptr;
  const llvm::Function* launched = nullptr;
  llvm::ArrayRef<Value> arguments;
  const Step* current = nullptr;
  /// The first provenance of what the running function has allocated.
  std::uint32_t firstOwn = 0;
  /// Points to the variable arguments of the running function.
  std::optional<Lane> variadic;
  /// The exception that is on its way out of the calls, and the one that a cleanup holds.
  std::optional<Lane> thrown;
  std::optional<Lane> resumable;
  /// How many calls were made that could throw, and how often the latest event has come again.
  std::uint64_t chancesToThrow = 0;
  std::uint32_t repeats = 0;
  /// What is left of each hardware loop that is under way.
  llvm::SmallVector<std::uint64_t, 2> loopCounters;
  /// Some value may be in doubt. Until then, none has to be passed on.
  bool doubts = false;
  /// Lowered code has set how the hardware rounds, or what it does with denormals.
  bool modeChanged = false;
  /// The running item has arrived at a barrier, and has yet to wait at it.
  bool signalled = false;
  /// Several items have updated one place, and some atomic update's result was used. If both hold,
  /// the original is run again as `crowded`, and then such results are unknown.
  bool updatesMet = false;
  bool usedUpdate = false;
  bool crowded = false;
  /// Of the running item.
  Audit* audit = nullptr;
  Historian* historian = nullptr;
};

} // namespace irstep::check
